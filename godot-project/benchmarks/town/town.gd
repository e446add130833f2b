extends Node
## Rows of houses between streets, in 3D or from above. Its plan is in metres.

const Suite := preload("../suite.gd")
const GUARDS: Array[PackedScene] = [
	preload("res://addons/prowl/scenes/guard_2d.tscn"),
	preload("res://addons/prowl/scenes/guard_3d.tscn"),
]
const ENGINE_CHASERS: Array[GDScript] = [
	preload("engine_chaser_2d.gd"), preload("engine_chaser_3d.gd")
]
const PIXELS_PER_METRE := 32.0
## Metres from the middle of one street to that of the next.
const BLOCK := 12.0

var is_3d := true
var blocks := 20
var map: Node

var _rng := RandomNumberGenerator.new()
var _is_hilly := false
var _solids: Node


## `ground` is "box", "mesh", "hills" or "2D".
func _init(ground: String, blocks_across: int) -> void:
	is_3d = ground != "2D"
	blocks = blocks_across
	_is_hilly = ground == "hills"
	_solids = Node3D.new() if is_3d else Node2D.new()
	add_child(_solids)
	_rng.seed = 1
	if is_3d:
		_add_ground(ground)
	for x in blocks:
		for y in blocks:
			var size := Vector2(_rng.randf_range(4, 7), _rng.randf_range(4, 7))
			_add_house(size, Vector2(x + 0.5, y + 0.5) * BLOCK, _rng.randf_range(-0.2, 0.2))


func width() -> float:
	return blocks * BLOCK


## The middle of a crossing of two streets.
func crossing(index: Vector2i) -> Vector2:
	return Vector2(index) * BLOCK


## A place on a street, which is the same for the same `index`. No two are within a metre.
func street_place(index: int) -> Vector2:
	var inner := blocks - 2
	var cell := index * 37 % (inner * inner)
	var corner := crossing(Vector2i(1 + cell % inner, 1 + floori(cell / float(inner))))
	var lap := floori(index / float(inner * inner))
	return corner + (Vector2.DOWN if lap % 2 else Vector2.RIGHT) * (2.0 + lap)


## A ready guard's route round the block that `street_place(index)` is beside.
func round_of_block(index: int) -> Variant:
	var corner := Vector2i(street_place(index) / BLOCK)
	var route := []
	for step: Vector2i in [Vector2i(1, 0), Vector2i(1, 1), Vector2i(0, 1), Vector2i(0, 0)]:
		route.append(to_world(crossing(corner + step)))
	return PackedVector3Array(route) if is_3d else PackedVector2Array(route)


func to_world(place: Vector2) -> Variant:
	if is_3d:
		return Vector3(place.x, _height_at(place), place.y)
	return place * PIXELS_PER_METRE


func place_of(node: Node) -> Vector2:
	if is_3d:
		var position := (node as Node3D).global_position
		return Vector2(position.x, position.z)
	return (node as Node2D).global_position / PIXELS_PER_METRE


## The scene's units in a metre.
func metre() -> float:
	return 1.0 if is_3d else PIXELS_PER_METRE


func character(place: Vector2) -> Node:
	var body: Node = CharacterBody3D.new() if is_3d else CharacterBody2D.new()
	var shape: Resource = CapsuleShape3D.new() if is_3d else CircleShape2D.new()
	shape.set("radius", 0.35 * metre() if is_3d else 12.0)
	var holder := _add_shape(body, shape)
	if is_3d:
		shape.set("height", 1.8)
		holder.set("position", Vector3.UP * 0.9)
	else:
		body.set("motion_mode", CharacterBody2D.MOTION_MODE_FLOATING)
	body.set("position", to_world(place))
	return body


func new_map() -> Node:
	return PursuitMap.new() if is_3d else PursuitMap2D.new()


func new_agent() -> Node:
	return PursuitAgent.new() if is_3d else PursuitAgent2D.new()


func new_guard() -> Node:
	return GUARDS[int(is_3d)].instantiate()


func engine_chaser_script() -> GDScript:
	return ENGINE_CHASERS[int(is_3d)]


## A ready guard that patrols from `street_place(index)`.
func patrolling_guard(index: int) -> Node:
	var guard := new_guard()
	guard.set("position", to_world(street_place(index)))
	guard.set("route", round_of_block(index))
	return guard


func bake() -> void:
	map = new_map()
	add_child(map)
	await settle()


func settle() -> void:
	await get_tree().physics_frame
	while not map.call("is_ready") or map.call("is_baking"):
		OS.delay_usec(1000)
		await get_tree().physics_frame


## Bakes the engine's own navigation, which stays until the returned node is freed.
func bake_for_engine() -> Node:
	var region: Node = Suite.bake_engine_region(_solids) if is_3d else _region_2d()
	add_child(region)
	var server: Object = NavigationServer3D if is_3d else NavigationServer2D
	var navigation: RID = region.call("get_navigation_map")
	var middle: Variant = to_world(crossing(Vector2i.ONE))
	while (
		server.call("map_get_iteration_id", navigation) == 0
		or server.call("map_get_closest_point_owner", navigation, middle) != region.call("get_rid")
	):
		OS.delay_msec(5)
		await get_tree().physics_frame
	return region


func _region_2d() -> NavigationRegion2D:
	var side := width() * PIXELS_PER_METRE
	var polygon := NavigationPolygon.new()
	polygon.agent_radius = 14.0
	polygon.add_outline([Vector2.ZERO, Vector2(side, 0), Vector2(side, side), Vector2(0, side)])
	var source := NavigationMeshSourceGeometryData2D.new()
	NavigationServer2D.parse_source_geometry_data(polygon, source, _solids)
	NavigationServer2D.bake_from_source_geometry_data(polygon, source)
	var region := NavigationRegion2D.new()
	region.navigation_polygon = polygon
	return region


func _height_at(place: Vector2) -> float:
	return 1.5 * sin(place.x / 9.0) * cos(place.y / 13.0) if _is_hilly else 0.0


func _add_ground(ground: String) -> void:
	var side := int(width())
	var body := StaticBody3D.new()
	body.position = Vector3(side, 0, side) / 2.0
	if ground == "hills":
		var heights := PackedFloat32Array()
		for z in side + 1:
			for x in side + 1:
				heights.append(_height_at(Vector2(x, z)))
		var field := HeightMapShape3D.new()
		field.map_width = side + 1
		field.map_depth = side + 1
		field.map_data = heights
		_add_shape(body, field)
	elif ground == "mesh":
		var plane := PlaneMesh.new()
		plane.size = Vector2.ONE * side
		plane.subdivide_width = 3 * blocks
		plane.subdivide_depth = 3 * blocks
		_add_shape(body, plane.create_trimesh_shape())
	else:
		var box := BoxShape3D.new()
		box.size = Vector3(side, 1, side)
		_add_shape(body, box).set("position", Vector3.DOWN / 2.0)
	_solids.add_child(body)


func _add_house(size: Vector2, place: Vector2, angle: float) -> void:
	var body: Node = StaticBody3D.new() if is_3d else StaticBody2D.new()
	var shape: Resource = BoxShape3D.new() if is_3d else RectangleShape2D.new()
	if is_3d:
		shape.set("size", Vector3(size.x, 8, size.y))
		body.set("rotation", Vector3.UP * angle)
		body.set("position", to_world(place))
	else:
		shape.set("size", size * PIXELS_PER_METRE)
		body.set("rotation", angle)
		body.set("position", place * PIXELS_PER_METRE)
	_add_shape(body, shape)
	_solids.add_child(body)


func _add_shape(body: Node, shape: Resource) -> Node:
	var holder: Node = CollisionShape3D.new() if is_3d else CollisionShape2D.new()
	holder.set("shape", shape)
	body.add_child(holder)
	return holder
