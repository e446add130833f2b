extends Node2D
## The usual recipe: an Area2D and a RayCast2D for each guard.

signal target_detected(target: Node2D)
signal target_lost(target: Node2D)

const RANGE := 300.0
## Across the line of sight: the centre and both edges.
const EDGES: Array[float] = [0.0, 7.84, -7.84]

var seen: Array[Node2D] = []

var _period := 1
var _wait := 0
var _area := Area2D.new()
var _ray := RayCast2D.new()


func _init(period: int, phase: int, mask: int, range_shape: Shape2D) -> void:
	_period = period
	_wait = phase % period
	var shape := CollisionShape2D.new()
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
	var now: Array[Node2D] = []
	for body in _area.get_overlapping_bodies():
		var center := to_local(body.global_position)
		var across := center.orthogonal().normalized()
		for edge in EDGES:
			var point := center + across * edge
			var distance := point.length()
			if distance <= RANGE and point.x >= 0.5 * distance:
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
