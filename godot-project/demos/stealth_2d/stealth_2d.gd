extends Node2D

const Controls := preload("../shared/controls.gd")
const Hud := preload("../shared/hud.gd")
const Narrator := preload("../shared/narrator.gd")
const Player := preload("player_2d.gd")

@onready var _hud: Hud = $Hud
@onready var _player: Player = $Player


func _ready() -> void:
	for guard in $Guards.get_children():
		Narrator.follow(guard, _hud)
	if Controls.is_scripted():
		_play()


func _play() -> void:
	await _player.walk_to(Vector2(760, 620))
	await _player.walk_to(Vector2(760, 480))
	await _player.walk_to(Vector2(640, 400))
	await get_tree().create_timer(14.0).timeout
	_hud.finish(["Enemy: state_changed ALERT", "West: target_reached", "East: target_reached"])
