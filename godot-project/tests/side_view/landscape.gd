extends RefCounted
## A side view from a seed, as rows for `terrace.gd`: rough ground, ledges, roofs and platforms.

const WIDTH := 44
const HEIGHT := 26

var rows := []
var start := Vector2i(2, 0)
## Cells over floors that nothing can reach: in a sealed room, and on a shelf in the sky.
var sealed := []

var _cells := {}
var _rng := RandomNumberGenerator.new()


func _init(level_seed):
	_rng.seed = level_seed
	_lay_ground()
	for count in 26:
		_add_ledge()
	_fill(Rect2i(start.x - 1, start.y - 3, 3, 4), " ")
	var room = Rect2i(_rng.randi_range(8, WIDTH - 8), _rng.randi_range(1, 12), 5, 6)
	_fill(room, "#")
	_fill(room.grow(-1), " ")
	sealed.append(Vector2i(room.get_center().x, room.end.y - 2))
	# The shelf is further from the roof than any of the agents jump, and the sides are open.
	_fill(Rect2i(WIDTH + 24, 2, 3, 1), "#")
	sealed.append(Vector2i(WIDTH + 25, 1))
	for y in HEIGHT + 1:
		var is_rim = func(x): return x < WIDTH and (x in [0, WIDTH - 1] or y in [0, HEIGHT])
		var mark = func(x): return "#" if is_rim.call(x) else _cells.get(Vector2i(x, y), " ")
		rows.append("".join(range(WIDTH + 28).map(mark)))


## Rectangles in cells: spikes on floors, and saws in the air. None is near the start.
func hazards():
	var found = []
	for attempt in 400:
		var place = Vector2i(_rng.randi_range(6, WIDTH - 2), _rng.randi_range(3, HEIGHT - 1))
		if rows[place.y][place.x] != " " or found.size() == 10:
			continue
		if found.size() < 3:
			found.append(Rect2(Vector2(place) + Vector2.ONE * 0.2, Vector2.ONE * 0.6))
		elif rows[place.y + 1][place.x] in "#=":
			found.append(Rect2(place.x, place.y + 0.6, _rng.randi_range(1, 2), 0.4))
	return found


func _fill(rect, mark):
	for x in range(rect.position.x, rect.end.x):
		for y in range(rect.position.y, rect.end.y):
			_cells[Vector2i(x, y)] = mark


func _lay_ground():
	var top = HEIGHT - 4
	start.y = top - 1
	var pit = 0
	for x in WIDTH:
		var roll = _rng.randi() % 14 if x > 4 and pit <= 0 else 99
		if roll < 2 and top > HEIGHT - 8:
			_cells[Vector2i(x, top - 1)] = "/"
		elif roll in [2, 3] and top < HEIGHT - 1:
			top += 1
			_cells[Vector2i(x, top - 1)] = "`"
		elif roll in [4, 5]:
			top = clampi(top + _rng.randi_range(-2, 2), HEIGHT - 8, HEIGHT - 1)
		elif roll == 6:
			_cells[Vector2i(x, top - 1)] = "_"
		elif roll == 7:
			pit = _rng.randi_range(1, 4)
		if pit <= 0:
			_fill(Rect2i(x, top, 1, HEIGHT - top), "#")
		pit -= 1
		top -= int(_cells.get(Vector2i(x, top - 1)) == "/")


func _add_ledge():
	var place = Vector2i(_rng.randi_range(1, WIDTH - 2), _rng.randi_range(5, HEIGHT - 6))
	var mark = "###===^_"[_rng.randi() % 8]
	var size = Vector2i(_rng.randi_range(1, 6), 1)
	if mark == "#" and _rng.randi() % 4 == 0:
		size = Vector2i(1, _rng.randi_range(2, 4))
	size.x = mini(size.x, WIDTH - place.x)
	# What the engine makes of one-way tiles that lie on each other depends on its version.
	var is_one_way = func(offset): return _cells.get(place + offset) == "="
	for x in size.x:
		if [Vector2i(x, -1), Vector2i(x, 1)].any(is_one_way) and mark == "=":
			return
	_fill(Rect2i(place, size), mark)
