extends Node3D
## The usual recipe: an Area3D and a RayCast3D for each guard.

signal target_detected(target: Node3D)
signal target_lost(target: Node3D)

const RANGE := 15.0
const HEIGHTS: Array[float] = [1.0, 1.7, 0.1]

var seen: Array[Node3D] = []

var _period := 1
var _wait := 0
var _area := Area3D.new()
var _ray := RayCast3D.new()


func _init(period: int, phase: int, mask: int, range_shape: Shape3D) -> void:
	_period = period
	_wait = phase % period
	var shape := CollisionShape3D.new()
	shape.shape = range_shape
	_area.add_child(shape)
	_area.collision_layer = 0
	_area.collision_mask = 2
	_area.monitorable = false
	add_child(_area)
	_ray.enabled = false
	_ray.collision_mask = mask
	add_child(_ray)


func _physics_process(_delta: float) -> void:
	_wait -= 1
	if _wait >= 0:
		return
	_wait = _period - 1
	var now: Array[Node3D] = []
	for body in _area.get_overlapping_bodies():
		var feet := to_local(body.global_position)
		for height in HEIGHTS:
			var point := feet + Vector3(0, height, 0)
			var distance := point.length()
			if distance <= RANGE and -point.z >= 0.5 * distance:
				_ray.target_position = point
				_ray.force_raycast_update()
				if not _ray.is_colliding():
					now.append(body)
					break
	for body in seen:
		if not body in now:
			target_lost.emit(body)
	for body in now:
		if not body in seen:
			target_detected.emit(body)
	seen = now
