extends RefCounted
## Builds a depot's plan in 3D, or from above with tiles of some size. Each room is an instance of
## a scene that was drawn at the origin, with its walls and its route.

const Plan := preload("depot_plan.gd")
const SCENES := "res://addons/prowl/scenes/guard_%s.tscn"
## Metres in a tile, in 3D.
const TILE_3D := 0.6
const WALL_HEIGHT := 4.0

var plan: Plan
var is_3d: bool
## The length of a tile in the scene's units.
var tile: float
var root: Node
var map: Node


## Without a TileSet it is built in 3D.
func _init(level_seed, tiles):
	plan = Plan.new(level_seed)
	is_3d = tiles == null
	tile = TILE_3D if is_3d else float(tiles.tile_size.x)
	root = _place(_make("Node"), plan.offset, plan.angle)
	root.name = "Depot"
	for index in plan.rooms.size():
		var room = plan.rooms[index]
		var instance = _place(_room_scene(room, tiles).instantiate(), room.middle, room.turns * PI / 2)
		instance.name = "Room%d" % index
		root.add_child(instance)
	for prop in plan.props:
		var body = _box("RigidBody", Vector2.ONE * prop.side, 0.0, 0.5)
		body.name = prop.name
		body.freeze = prop.is_frozen
		if not is_3d:
			body.gravity_scale = 0.0
			body.linear_damp = 5.0
		root.add_child(_place(body, prop.place, prop.angle))
	map = ClassDB.instantiate("PursuitMap" if is_3d else "PursuitMap2D")
	root.add_child(map)


## A place of the plan in the world.
func to_world(place):
	return root.global_transform * _vector(place)


func to_plan(place):
	var local = root.to_local(place) / tile
	return Vector2(local.x, local.z) if is_3d else local


func route_of(room):
	return root.get_node("Room%d/Route" % room)


## A ready guard that is scaled to a radius, at a speed that suits the level.
func guard(room, radius):
	var body = load(SCENES % ("3d" if is_3d else "2d")).instantiate()
	body.scale *= radius * tile / body.get_node("Shape").shape.radius
	body.walk_speed = 4 * tile
	body.run_speed = 6 * tile
	body.patrol_route = route_of(room)
	# Nobody looks at the cone.
	body.find_children("FovDisplay*")[0].free()
	return _enter(body, room)


## The agent of a character as a game might have it, with nothing set but its pace.
func walker(room, radius):
	var body = _make("CharacterBody")
	var holder = _make("CollisionShape")
	holder.shape = CapsuleShape3D.new() if is_3d else CircleShape2D.new()
	holder.shape.radius = radius * tile
	if is_3d:
		holder.shape.height = 4 * radius * tile
		holder.position.y = holder.shape.height / 2
	body.add_child(holder)
	var agent = ClassDB.instantiate("PursuitAgent" if is_3d else "PursuitAgent2D")
	agent.move_speed = 6 * tile
	agent.stop_distance = tile / 2
	body.add_child(agent)
	_enter(body, room)
	return agent


## Gives a character a hitbox, and puts it in the middle of a room.
func _enter(body, room):
	var hitbox = _box("StaticBody", Vector2.ONE * 0.4, 0.2, 0.6)
	hitbox.collision_layer = 2
	body.add_child(hitbox)
	body.position = _vector(plan.rooms[room].middle)
	root.add_child(body)
	return body


func _room_scene(room, tiles):
	var scene_root = _make("Node")
	var to_room = Transform2D(room.turns * PI / 2, room.middle).affine_inverse()
	var walls = room.walls.map(func(wall): return to_room * wall)
	if is_3d:
		scene_root.add_child(_box("StaticBody", Vector2.ONE * Plan.SIDE, -1.0, 0.0))
		for wall in walls:
			var body = _box("StaticBody", wall.size, 0.0, WALL_HEIGHT)
			scene_root.add_child(_place(body, wall.get_center(), 0.0))
	else:
		scene_root.add_child(_tile_layer(walls, tiles))
	var route = ProwlRoute.new()
	route.name = "Route"
	scene_root.add_child(route)
	for point in Plan.WAYPOINTS:
		var waypoint = ClassDB.instantiate("ProwlWaypoint" if is_3d else "ProwlWaypoint2D")
		route.add_child(_place(waypoint, point, 0.0))
	for node in scene_root.find_children("*", "", true, false):
		node.owner = scene_root
	var scene = PackedScene.new()
	scene.pack(scene_root)
	scene_root.free()
	return scene


func _tile_layer(walls, tiles):
	var layer = TileMapLayer.new()
	layer.tile_set = tiles
	layer.position = -Vector2.ONE * Plan.SIDE / 2 * tile
	for wall in walls:
		var corner = Vector2i((wall.position + Vector2.ONE * Plan.SIDE / 2).round())
		for x in roundi(wall.size.x):
			for y in roundi(wall.size.y):
				layer.set_cell(corner + Vector2i(x, y), 0, Vector2i.ZERO)
	return layer


## `size` is in tiles, and the heights, which count only in 3D, are metres.
func _box(kind, size, low, high):
	var holder = _make("CollisionShape")
	holder.shape = BoxShape3D.new() if is_3d else RectangleShape2D.new()
	holder.shape.size = _vector(size)
	if is_3d:
		holder.shape.size.y = high - low
		holder.position.y = (low + high) / 2
	var body = _make(kind)
	body.add_child(holder)
	return body


func _make(kind):
	return ClassDB.instantiate(kind + ("3D" if is_3d else "2D"))


func _vector(place):
	return Vector3(place.x, 0, place.y) * tile if is_3d else place * tile


func _place(node, place, turn):
	node.position = _vector(place)
	node.rotation = Vector3.DOWN * turn if is_3d else turn
	return node
