extends Node
## Boxes, and guards and targets that walk in circles. 1,000 guards get 200 m and 2,000 boxes.

const GUARD_LAYER := 4
## The scale of the 2D scenes.
const PIXELS_PER_METRE := 20.0

var guards: Array[Node] = []
var targets: Array[Node] = []
var tick := 0
var walking := true
var is_3d := true

var _rng := RandomNumberGenerator.new()
var _side := 200.0
var _walkers: Array[Node] = []
var _centers: PackedVector2Array = []


func build(guard_count: int, target_count: int, guards_are_bodies: bool) -> void:
	_rng.seed = 1
	_side = 200.0 * sqrt(guard_count / 1000.0)
	for index in guard_count * 2:
		var size := Vector3(_rng.randf_range(1, 3), _rng.randf_range(1, 3), _rng.randf_range(1, 3))
		_add_box(size, _spot())
	for index in guard_count:
		guards.append(_add_walker(GUARD_LAYER if guards_are_bodies else 0))
	for index in target_count:
		targets.append(_add_walker(2))
		targets[-1].add_to_group("player")
	_physics_process(0.0)


func _physics_process(_delta: float) -> void:
	if not walking:
		return
	tick += 1
	for index in _walkers.size():
		var angle := index + tick * 0.006
		var place := _centers[index] + Vector2.from_angle(angle) * 4.0
		if is_3d:
			var pose := Transform3D(Basis(Vector3.UP, PI - angle), Vector3(place.x, 0, place.y))
			(_walkers[index] as Node3D).transform = pose
		else:
			(_walkers[index] as Node2D).transform = Transform2D(
				angle + PI / 2, place * PIXELS_PER_METRE
			)


func _spot() -> Vector2:
	return Vector2(_rng.randf(), _rng.randf()) * _side


func _add_box(size: Vector3, place: Vector2) -> void:
	var body: Node = StaticBody3D.new() if is_3d else StaticBody2D.new()
	var shape: Resource = BoxShape3D.new() if is_3d else RectangleShape2D.new()
	if is_3d:
		shape.set("size", size)
		body.set("position", Vector3(place.x, size.y / 2.0, place.y))
	else:
		shape.set("size", Vector2(size.x, size.z) * PIXELS_PER_METRE)
		body.set("position", place * PIXELS_PER_METRE)
	_add_shape(body, shape)
	add_child(body)


## On layer 0 it is a plain node.
func _add_walker(layer: int) -> Node:
	var walker: Node = ClassDB.instantiate(
		("CharacterBody" if layer else "Node") + ("3D" if is_3d else "2D")
	)
	if layer:
		walker.set("collision_layer", layer)
		walker.set("collision_mask", 0)
		var shape: Resource = CapsuleShape3D.new() if is_3d else CircleShape2D.new()
		shape.set("radius", 0.4 if is_3d else 0.4 * PIXELS_PER_METRE)
		var holder := _add_shape(walker, shape)
		if is_3d:
			shape.set("height", 1.8)
			holder.set("position", Vector3.UP * 0.9)
	_centers.append(_spot())
	_walkers.append(walker)
	# Bodies that all start at the origin would each be paired with every other.
	walker.set(
		"position",
		Vector3(_centers[-1].x, 0, _centers[-1].y) if is_3d else _centers[-1] * PIXELS_PER_METRE
	)
	add_child(walker)
	return walker


func _add_shape(body: Node, shape: Resource) -> Node:
	var holder: Node = CollisionShape3D.new() if is_3d else CollisionShape2D.new()
	holder.set("shape", shape)
	body.add_child(holder)
	return holder
