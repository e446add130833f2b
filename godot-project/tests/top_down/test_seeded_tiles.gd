extends "tiles.gd"
## Seeded levels of every tile shape. The engine's own overlap test, on a fine grid, says what can
## be reached: surely by a circle that is a little too large, and perhaps by one a little too small.

const SHAPES := [
	TileSet.TILE_SHAPE_SQUARE, TileSet.TILE_SHAPE_ISOMETRIC, TileSet.TILE_SHAPE_HEXAGON
]
const LEAF := 8

var _rng := RandomNumberGenerator.new()
var _level: Node2D
var _layer: TileMapLayer
var _door: PursuitDoor2D
var _area: Rect2
var _radius: float
var _tally := {reached = 0, refused = 0}


func _spot():
	return _area.position + _area.size * Vector2(_rng.randf(), _rng.randf())


func _build(number):
	var side = 8 << _rng.randi_range(0, 4)
	var shape = SHAPES[number % 3]
	var size = Vector2(side * (2 if shape == TileSet.TILE_SHAPE_ISOMETRIC else 1), side)
	_radius = side * _rng.randf_range(0.2, 0.42)
	_level = add(Node2D.new(), self, {position = Vector2(_rng.randf(), _rng.randf()) * 3000})
	_layer = add(TileMapLayer.new(), _level, {tile_set = tile_set(size, shape)})
	_area = Rect2(_level.position, Vector2(12, 10) * side)
	var gate = _area.get_center() + Vector2(_rng.randf_range(-3, 3) * side, 0)
	for y in 22:
		for x in 13:
			var place = _layer.to_global(_layer.map_to_local(Vector2i(x, y)))
			var roll = _rng.randf() if place.distance_to(gate) > 2.3 * side else 1.0
			paint(_layer, Vector2i(x, y), WALL if roll < 0.2 else PIT if roll < 0.27 else FLOOR)
	var fence = {build_mode = CollisionPolygon2D.BUILD_SEGMENTS, polygon = rectangle(_area.size)}
	add(CollisionPolygon2D.new(), solid(null, _area.size / 2, StaticBody2D, _level), fence)
	for thing in 4:
		var place = _spot()
		if place.distance_to(gate) > 3.5 * side:
			_add_thing(thing, _level.to_local(place), side)
	_add_gate(_level.to_local(gate), side)


func _add_thing(kind, place, side):
	var shape = [box(Vector2(2.5, 0.3) * side), circle(0.6 * side), null, null][kind]
	var body = solid(shape, place, StaticBody2D, _level)
	body.rotation = _rng.randf() * TAU
	var hook = [[0, 0], [3, 0], [3, 3], [2, 3], [2, 1], [0, 1]]
	if not shape:
		var polygon = hook.map(func(corner): return Vector2(corner[0], corner[1]) * side / 2)
		add(CollisionPolygon2D.new(), body, {polygon = polygon})


func _add_gate(place, side):
	for way in [-1, 1]:
		var middle = place + Vector2(way * 10.7 * side, 0)
		solid(box(Vector2(20, 0.3) * side), middle, StaticBody2D, _level)
	var settings = {position = place, size = Vector2(1.4, 0.3) * side, locked = _rng.randf() < 0.4}
	_door = DOOR.instantiate()
	_door.get_node("Leaf").collision_layer = LEAF
	add(_door, _level, settings)


## The number of the region of each grid point at which a circle fits.
func _flood(radius, step, neighbours):
	var query = PhysicsShapeQueryParameters2D.new()
	query.shape = circle(radius)
	# Reading it back waits for a physics thread to have made it.
	PhysicsServer2D.shape_get_data(query.shape.get_rid())
	query.collision_mask = 5 | (LEAF if _door.locked else 0)
	var space = _level.get_world_2d().direct_space_state
	var regions = {}
	for y in range(1, int(_area.size.y / step)):
		for x in range(1, int(_area.size.x / step)):
			query.transform.origin = _area.position + Vector2(x, y) * step
			if space.intersect_shape(query, 1).is_empty():
				regions[Vector2i(x, y)] = null
	for first in regions:
		var pending = [first] if regions[first] == null else []
		while pending:
			var point = pending.pop_back()
			if regions.get(point, first) == null:
				regions[point] = first
				for offset in neighbours:
					pending.append(point + offset)
	return regions


func _send_agents(number):
	var step = _radius / 3
	var sides = [Vector2i.LEFT, Vector2i.RIGHT, Vector2i.UP, Vector2i.DOWN]
	var corners = [Vector2i(1, 1), Vector2i(1, -1), Vector2i(-1, 1), Vector2i(-1, -1)]
	var sure = _flood(_radius * 1.03 + 0.3, step, sides)
	var perhaps = _flood(_radius - 0.71 * step, step, sides + corners)
	var points = sure.keys()
	var trips = []
	while trips.size() < 8:
		var ends = [0, 1].map(func(_end): return points[_rng.randi() % points.size()])
		var is_joined = sure[ends[0]] == sure[ends[1]]
		var places = ends.map(func(end): return _area.position + Vector2(end) * step)
		var is_in_door = func(place): return place.distance_to(_door.global_position) < _door.size.x
		if (is_joined or perhaps[ends[0]] != perhaps[ends[1]]) and not places.any(is_in_door):
			var settings = {move_speed = 12 * _radius, stop_distance = _radius}
			settings.merge({target_position = places[1], avoidance_enabled = false})
			var agent = walker(places[0], settings, _radius)
			agent.get_parent().collision_mask |= LEAF
			trips.append({agent = agent, is_joined = is_joined, ends = places})
	var is_over = func(trip): return trip.agent.get_status() >= PursuitAgent2D.ARRIVED
	await until(func(): return trips.all(is_over), 30, "the verdicts of level %d" % number)
	for trip in trips:
		var verdict = PursuitAgent2D.ARRIVED if trip.is_joined else PursuitAgent2D.UNREACHABLE
		var what = "level %d, %s, at %s" % [number, trip.ends, place_of(trip.agent)]
		same(trip.agent.get_status(), verdict, what)
		check(
			not trip.is_joined or place_of(trip.agent).distance_to(trip.ends[1]) < 1.2 * _radius,
			what
		)
		_tally["reached" if trip.is_joined else "refused"] += 1
		trip.agent.get_parent().free()


func test_agents_reach_what_a_flood_reaches():
	for number in seeds_for(6, 200):
		_rng.seed = number
		_build(number)
		await start({agent_radius = _radius}, _level)
		await _send_agents(number)
		for wall in _layer.get_used_cells_by_id(0, Vector2i(WALL, 0)):
			if _rng.randf() < 0.4:
				_layer.erase_cell(wall)
		await ticks(3)
		await _send_agents(number)
		_level.free()
	print(_tally)
	check(_tally.reached > 0 and _tally.refused > 0, _tally)
