extends Node3D

const Climber := preload("climber.gd")
const Controls := preload("../shared/controls.gd")
const Hud := preload("../shared/hud.gd")
const UP := Vector2(0, -1)

@onready var _hud: Hud = $Hud
@onready var _player: Climber = $Player


func _ready() -> void:
	_player.acted.connect(_hud.report)
	if Controls.is_scripted():
		_play()


func _physics_process(_delta: float) -> void:
	var verdict := _player.verdict()
	_hud.status = "A ledge: press Space" if verdict == "NONE" else "No ledge: " + verdict


func _hold(heading: Vector2, seconds: float) -> void:
	_player.heading = heading
	await get_tree().create_timer(seconds, true, true).timeout
	_player.heading = Vector2.ZERO


func _try_at(x: float) -> void:
	var gap := x - _player.position.x
	await _hold(Vector2(signf(gap), 0), absf(gap) / Climber.SPEED)
	await _hold(UP, 1.0)
	_player.act()
	await _hold(Vector2.ZERO, 1.3)


func _play() -> void:
	for exhibit: Node3D in $Ledges.get_children():
		await _try_at(exhibit.position.x)
		await _hold(-UP, 0.8)
	await _try_at(12.0)
	await _hold(UP, 1.5)
	await _hold(Vector2(1, -1), 3.0)
	await _hold(UP, 3.5)
	var steps: Array[String] = [
		"vault 0.80", "mantle 2.00", "mantle 1.60", "TOP_TOO_STEEP", "TOO_HIGH"
	]
	steps.append_array(["on the vines", "top_reached"])
	_hud.finish(steps)
