extends RefCounted
## A seeded storey of rooms on a grid, with doorways of three widths and with props, some of them
## in doorways. Lengths are tiles. A brute-force flood says where a body of any radius can go.

const ROOMS := Vector2i(3, 3)
## The side of a room, with its own wall one tile thick all round.
const SIDE := 13
## Each of these bodies passes one more width of doorway than the next.
const RADII := [0.3, 0.7, 1.2]
const WAYPOINTS := [Vector2(-3, -3), Vector2(3, -3), Vector2(3, 3), Vector2(-3, 3)]
## The flood's cells in a tile.
const DETAIL := 4
## How far the flood's idea of the room round a place can be off.
const SLACK := 0.18
const SIDES := [Vector2i.RIGHT, Vector2i.DOWN, Vector2i.LEFT, Vector2i.UP]

## Each has its `middle`, the quarter `turns` of its scene, and its `walls` as rectangles.
var rooms := []
## Each has a `name`, a `place`, an `angle`, a `side`, and whether it `is_frozen`.
var props := []
## Where the whole depot stands.
var offset: Vector2
var angle: float

var _rng := RandomNumberGenerator.new()
var _size := ROOMS * SIDE * DETAIL
## For each cell of the flood, the distance to the nearest wall, and to a wall or a frozen prop.
var _to_walls := PackedFloat32Array()
var _to_all := PackedFloat32Array()


func _init(level_seed):
	_rng.seed = hash(level_seed)
	offset = Vector2(_rng.randf_range(-90, 90), _rng.randf_range(-90, 90))
	angle = _rng.randf_range(0, TAU)
	var doorways = []
	for x in ROOMS.x:
		for y in ROOMS.y:
			for side in SIDES.slice(0, 2):
				if Rect2i(Vector2i.ZERO, ROOMS).has_point(Vector2i(x, y) + side):
					doorways.append_array(_doorway(Vector2i(x, y), side))
	for x in ROOMS.x:
		for y in ROOMS.y:
			_add_room(Rect2(Vector2(x, y) * SIDE, Vector2.ONE * SIDE), doorways)
	_to_walls.resize(_size.x * _size.y)
	_to_walls.fill(2.0)
	for room in rooms:
		for wall in room.walls:
			_stamp(_to_walls, Transform2D(0, wall.get_center()), wall.size / 2)
	_to_all = _to_walls.duplicate()
	for prop in props.filter(func(one): return one.is_frozen):
		_stamp(_to_all, Transform2D(prop.angle, prop.place), Vector2.ONE * prop.side / 2)


## The set of cells that a body can get to, as a byte for each.
func flood(from, radius, heeds_props = true):
	var room = _to_all if heeds_props else _to_walls
	var reached = PackedByteArray()
	reached.resize(room.size())
	var open = [_cell(from)]
	while open:
		var cell = open.pop_back()
		if not reached[cell] and room[cell] >= radius:
			reached[cell] = 1
			open.append_array([cell - 1, cell + 1, cell - _size.x, cell + _size.x])
	return reached


## Whether a flood has got within `reach` of a place.
func reaches(reached, place, reach = 0.0):
	var steps = ceili(reach * DETAIL)
	for x in range(-steps, steps + 1):
		for y in range(-steps, steps + 1):
			if reached[_cell(place + Vector2(x, y) / DETAIL)]:
				return true
	return false


## The distance from a place to the nearest wall.
func room_at(place):
	return _to_walls[_cell(place)]


func _cell(place):
	var cell = Vector2i((place * DETAIL).round()).clamp(Vector2i.ZERO, _size - Vector2i.ONE)
	return cell.y * _size.x + cell.x


## The hole through the two walls between a room and the next, or nothing.
func _doorway(room, side):
	var width = [0, 1, 1, 2, 2, 3, 3, 3, 3][_rng.randi() % 9]
	if width == 0:
		return []
	var along = Vector2(side.y, side.x)
	var corner = Vector2(room + side) * SIDE - Vector2(side) + along * _rng.randi_range(3, 7)
	var hole = Rect2(corner, Vector2(side) * 2 + along * width)
	if _rng.randf() < 0.3:
		_add_prop(hole.get_center(), 0.6, 0.0)
	return [hole]


func _add_room(outline, doorways):
	var walls = []
	var inner = outline.grow(-1)
	for strip in [
		Rect2(outline.position, Vector2(SIDE, 1)),
		Rect2(outline.position.x, inner.end.y, SIDE, 1),
		Rect2(outline.position.x, inner.position.y, 1, SIDE - 2),
		Rect2(inner.end.x, inner.position.y, 1, SIDE - 2)
	]:
		var holes = doorways.filter(func(hole): return hole.intersects(strip))
		if not holes:
			walls.append(strip)
			continue
		var hole = holes[0].intersection(strip)
		var is_level = strip.size.x > strip.size.y
		var before = Vector2(hole.position.x, strip.end.y)
		var after = Vector2(hole.end.x, strip.position.y)
		if not is_level:
			before = Vector2(strip.end.x, hole.position.y)
			after = Vector2(strip.position.x, hole.end.y)
		walls.append_array(
			[Rect2(strip.position, before - strip.position), Rect2(after, strip.end - after)]
		)
	var middle = outline.get_center()
	rooms.append({middle = middle, turns = _rng.randi() % 4, walls = walls})
	for attempt in 12:
		var place = Vector2(_rng.randf_range(-4.5, 4.5), _rng.randf_range(-4.5, 4.5))
		var is_clear = (WAYPOINTS + [Vector2.ZERO]).all(
			func(point): return point.distance_to(place) > 2.3
		)
		if is_clear and props.all(func(one): return one.place.distance_to(middle + place) > 1.7):
			_add_prop(middle + place, _rng.randf_range(0.5, 1.1), _rng.randf_range(0, TAU))


func _add_prop(place, side, turn):
	var title = "Prop%d" % props.size()
	props.append(
		{name = title, place = place, angle = turn, side = side, is_frozen = _rng.randf() < 0.5}
	)


## Lowers the distances round a box.
func _stamp(distances, placement, half):
	var bounds = (placement * Rect2(-half, half * 2)).grow(2.0)
	var low = Vector2i(bounds.position * DETAIL).max(Vector2i.ZERO)
	var high = Vector2i(bounds.end * DETAIL).min(_size)
	for y in range(low.y, high.y):
		for x in range(low.x, high.x):
			var gap = ((Vector2(x, y) / DETAIL) * placement).abs() - half
			var cell = y * _size.x + x
			distances[cell] = minf(distances[cell], gap.max(Vector2.ZERO).length())
