extends Node3D
## Pursuers in a bubble of navmesh. The player can lay ladders, break fences and raise blocks.

const Block := preload("../shared/block.gd")
const Controls := preload("../shared/controls.gd")
const Hud := preload("../shared/hud.gd")
const Player := preload("../shared/player_3d.gd")
const LADDER := preload("ladder.tscn")

@onready var _hud: Hud = $Hud
@onready var _map: PursuitMap = $PursuitMap
@onready var _player: Player = $Player


func _ready() -> void:
	for pursuer in $Pursuers.get_children():
		_follow(pursuer)
	if Controls.is_scripted():
		_play()


func _physics_process(_delta: float) -> void:
	_hud.status = "%d tiles, %d links" % [_map.get_tile_count(), _map.get_link_count()]
	if _player.position.y < -8.0:
		_player.position = Vector3.UP
	# A scripted run is faster than real time, and would outrun the bake.
	if Controls.is_scripted() and _map.is_baking():
		OS.delay_msec(15)


func _unhandled_key_input(event: InputEvent) -> void:
	if Controls.is_press(event, KEY_L):
		_lay_ladder()
	elif Controls.is_press(event, KEY_F):
		_break_fence()
	elif Controls.is_press(event, KEY_R):
		_raise_block()


func _follow(pursuer: Node) -> void:
	var agent: PursuitAgent = pursuer.get_node("PursuitAgent")
	var reasons := ClassDB.class_get_enum_constants("PursuitAgent", "RepathReason")
	var kinds := ClassDB.class_get_enum_constants("PursuitPath", "LinkKind")
	var say := func(text: String) -> void:
		pursuer.get_node("Reason").set("text", text)
		_hud.report("%s: %s" % [pursuer.name, text])
	agent.path_changed.connect(func(reason: int) -> void: say.call(reasons[reason]))
	agent.link_entered.connect(
		func(kind: int, _from: Vector3, _to: Vector3) -> void: say.call(kinds[kind])
	)
	agent.target_unreachable.connect(say.bind("target_unreachable"))
	agent.target_reached.connect(say.bind("target_reached"))
	agent.target = _player


## Against the wall ahead if there is one, and otherwise flat, as a bridge.
func _lay_ladder() -> void:
	var ladder: Node3D = LADDER.instantiate()
	var is_walled := _player.test_move(
		_player.transform.translated(Vector3.UP * 0.4), -_player.basis.z
	)
	ladder.transform = _player.transform.rotated_local(
		Vector3.RIGHT, -0.15 if is_walled else -PI / 2
	)
	add_child(ladder)
	_hud.report("laid a ladder")


func _break_fence() -> void:
	for fence: Node3D in $Fences.get_children():
		if fence.position.distance_to(_player.position) < 3.5:
			fence.queue_free()
			_hud.report("broke a fence")


func _raise_block() -> void:
	var body: Node = AnimatableBody3D.new()
	body.set_script(Block)
	body.set("size", Vector3(3, 3, 3))
	body.set("color", Color("c9975b"))
	body.set("pattern", Block.Pattern.PLANKS)
	body.set("position", _player.position + Vector3.DOWN * 1.55)
	add_child(body)
	var tween := create_tween().set_process_mode(Tween.TWEEN_PROCESS_PHYSICS)
	tween.tween_property(body, "position:y", 1.55, 1.0).as_relative()
	_hud.report("raised a block")


func _wait(seconds: float) -> void:
	await get_tree().create_timer(seconds, true, true).timeout


func _play() -> void:
	await _wait(5.0)
	await _player.walk_to(Vector3(0, 0, -3.5))
	_break_fence()
	await _player.walk_to(Vector3(0, 0, -12))
	_raise_block()
	await _wait(6.0)
	await _player.walk_to(Vector3(0, 0, -25.2))
	_lay_ladder()
	await _player.walk_to(Vector3(0, 0, -40))
	await _wait(10.0)
	_hud.finish(["target_unreachable", "MESH_CHANGED", "CLIMB", "BRIDGE", "target_reached"])
