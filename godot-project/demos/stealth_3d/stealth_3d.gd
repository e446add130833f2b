extends Node3D

const Controls := preload("../shared/controls.gd")
const Hud := preload("../shared/hud.gd")
const Narrator := preload("../shared/narrator.gd")
const Player := preload("../shared/player_3d.gd")

@onready var _hud: Hud = $Hud
@onready var _player: Player = $Player


func _ready() -> void:
	for guard in $Guards.get_children():
		Narrator.follow(guard, _hud)
	if Controls.is_scripted():
		_play()


func _play() -> void:
	_player.crouching = true
	await _player.walk_to(Vector3(0, 0, 7))
	await get_tree().create_timer(1.0).timeout
	_player.crouching = false
	await _player.walk_to(Vector3(3.5, 0, 7))
	await _player.walk_to(Vector3(3.5, 0, 3))
	await _player.walk_to(Vector3(0, 0, 2))
	await get_tree().create_timer(14.0).timeout
	_hud.finish(["Enemy: state_changed ALERT", "West: target_reached", "East: target_reached"])
