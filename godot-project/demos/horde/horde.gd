extends Node3D
## Thousands chase the player between rocks. Those who are shot come back at the edge.

const Block := preload("../shared/block.gd")
const Controls := preload("../shared/controls.gd")
const Hud := preload("../shared/hud.gd")
const Player := preload("../shared/player_3d.gd")
const EXTENT := 95.0
const RANGE := 30.0
const BLAST_RADIUS := 7.0
## Each is the size of a box and its middle: a trunk, a head, two legs and two arms.
const LIMBS: Array[Vector3] = [
	Vector3(0.44, 0.6, 0.24),
	Vector3(0, 1.1, 0),
	Vector3(0.24, 0.26, 0.24),
	Vector3(0, 1.57, -0.04),
	Vector3(0.16, 0.8, 0.18),
	Vector3(0.12, 0.4, 0),
	Vector3(0.16, 0.8, 0.18),
	Vector3(-0.12, 0.4, 0),
	Vector3(0.1, 0.1, 0.55),
	Vector3(0.24, 1.3, -0.25),
	Vector3(0.1, 0.1, 0.55),
	Vector3(-0.24, 1.3, -0.25),
]

@export var count := 8000

var _rng := RandomNumberGenerator.new()
var _aim := Vector3.ZERO
var _is_firing := false
var _shot := 0
var _bites := 0
var _tick_ms := 0.0

@onready var _hud: Hud = $Hud
@onready var _horde: PursuitHorde = $Horde
@onready var _player: Player = $Player
@onready var _tracer: MeshInstance3D = $Tracer
@onready var _fireball: MeshInstance3D = $Fireball


func _ready() -> void:
	_rng.seed = 3
	for index in 220:
		var rock := Block.new()
		rock.size = Vector3(_rng.randf_range(2, 8), _rng.randf_range(2, 3.5), 2)
		rock.position = _spot(7.0, EXTENT) + Vector3.UP * rock.size.y / 2
		rock.rotation.y = _rng.randf() * TAU
		add_child(rock)
	_horde.multimesh.mesh = _figure()
	_horde.members_arrived.connect(_on_members_arrived)
	while _horde.get_count() < count:
		_horde.spawn(_spot(18.0, 0.7 * EXTENT))
	if Controls.is_scripted():
		_play()


func _physics_process(_delta: float) -> void:
	if not Controls.is_scripted():
		_aim = _under_pointer()
		_is_firing = Input.is_mouse_button_pressed(MOUSE_BUTTON_LEFT)
	_tracer.visible = _is_firing
	if _is_firing:
		_fire()
	for index in mini(count - _horde.get_count(), 200):
		_horde.spawn(_spot(0.6 * EXTENT, EXTENT))
	_tick_ms = lerpf(_tick_ms, Performance.get_custom_monitor("Prowl/tick_ms"), 0.05)
	var figures := [_horde.get_count(), _tick_ms, _shot, _bites]
	_hud.status = "%d chasers in %.1f ms a tick\n%d shot, %d bites" % figures


func _unhandled_input(event: InputEvent) -> void:
	var click := event as InputEventMouseButton
	if click and click.pressed and click.button_index == MOUSE_BUTTON_RIGHT:
		_blast(_aim)
	elif Controls.is_press(event, KEY_E):
		count = mini(count * 2, 200_000)
	elif Controls.is_press(event, KEY_Q):
		count = maxi(count >> 1, 500)
		for id in _horde.get_ids().slice(count):
			_horde.despawn(id)


func _on_members_arrived(_target: Node3D, ids: PackedInt64Array) -> void:
	_bites += ids.size()


func _spot(nearest: float, furthest: float) -> Vector3:
	var way := Vector3.FORWARD.rotated(Vector3.UP, _rng.randf() * TAU)
	return way * sqrt(_rng.randf_range(nearest * nearest, furthest * furthest))


func _figure() -> Mesh:
	var surface := SurfaceTool.new()
	for index in range(0, LIMBS.size(), 2):
		var box := BoxMesh.new()
		box.size = LIMBS[index]
		surface.append_from(box, 0, Transform3D(Basis(), LIMBS[index + 1]))
	return surface.commit()


func _under_pointer() -> Vector3:
	var camera: Camera3D = $Camera
	var pointer := get_viewport().get_mouse_position()
	var way := camera.project_ray_normal(pointer)
	return camera.position + way * camera.position.y / maxf(-way.y, 0.01)


## The engine's ray finds the wall, and the horde's ends there.
func _fire() -> void:
	var from := _player.position + Vector3.UP * 1.2
	var way := Vector3(_aim.x - from.x, 0, _aim.z - from.z + 0.001).normalized()
	var to := from + way.rotated(Vector3.UP, _rng.randfn(0, 0.03)) * RANGE
	var query := PhysicsRayQueryParameters3D.create(from, to, 1)
	to = get_world_3d().direct_space_state.intersect_ray(query).get("position", to)
	var id := _horde.intersect_ray(from, to)
	if id >= 0:
		to = _horde.get_member_position(id) + Vector3.UP * 1.2
		_shot += int(_horde.despawn(id))
	_tracer.look_at_from_position(from.lerp(to, 0.5), to + way)
	_tracer.scale = Vector3(1, 1, from.distance_to(to) + 0.01)


func _blast(center: Vector3) -> void:
	_hud.report("a blast throws %d" % _horde.get_members_in(center, BLAST_RADIUS).size())
	_horde.apply_blast(center, BLAST_RADIUS, 15.0)
	_fireball.position = center
	var tween := create_tween()
	tween.tween_property(_fireball, "scale", Vector3.ONE * BLAST_RADIUS, 0.12)
	tween.tween_property(_fireball, "scale", Vector3.ONE * 0.01, 0.2)


func _play() -> void:
	var map: PursuitMap = $Map
	await map.baked
	while _bites == 0:
		await get_tree().physics_frame
	_hud.report("bitten")
	_aim = Vector3(9, 0, -5)
	_is_firing = true
	await get_tree().create_timer(1.0, false, true).timeout
	_blast(Vector3(-5, 0, -2))
	await _player.walk_to(Vector3(4, 0, -2), 3.0)
	await get_tree().create_timer(2.0, false, true).timeout
	_hud.report("%d have been shot" % _shot if _shot > 0 else "every shot missed")
	_hud.finish(["bitten", "a blast throws", "have been shot"])
