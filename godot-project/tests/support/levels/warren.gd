extends RefCounted
## One storey of rooms from a seed, with loops, halls and crates. Its corner is at the origin.

const DOOR := 1.8
const WALL := 0.3

var size: Vector2
## Each is a `Rect2` on the floor, and a height.
var blocks := []
## Each is the middle of a doorway, and the direction of its wall.
var doorways := []

var _rng := RandomNumberGenerator.new()


func _init(level_seed, rooms = Vector2i.ZERO):
	_rng.seed = hash(level_seed)
	var count = rooms if rooms else Vector2i(_rng.randi_range(5, 8), _rng.randi_range(4, 7))
	var room = _rng.randf_range(5.5, 8.0)
	size = Vector2(count) * room
	var doors = _join(count)
	for x in range(-1, count.x):
		for y in range(-1, count.y):
			for side in [Vector2i.RIGHT, Vector2i.DOWN]:
				var cell = Vector2i(x, y)
				if (y if side.x else x) >= 0:
					var corner = Vector2(cell + side) * room
					_add_wall(corner, Vector2(side.y, side.x), room, doors.get(cell * 2 + side))
			if x >= 0 and y >= 0 and _rng.randf() < 0.6:
				var crate = Vector2(_rng.randf_range(0.9, 2.0), _rng.randf_range(0.9, 2.0))
				var slack = Vector2.ONE * (room - 3.2) - crate
				var at = Vector2(x, y) * room + slack * Vector2(_rng.randf(), _rng.randf())
				blocks.append([Rect2(at + Vector2.ONE * 1.6, crate), _rng.randf_range(1.0, 2.6)])


## The openings, by the sum of the two cells that they are between: true where no wall is left.
func _join(count):
	var doors = {}
	var open = [Vector2i.ZERO]
	while open.size() < count.x * count.y:
		var from = open[_rng.randi() % open.size()]
		var to = (
			from + [Vector2i.LEFT, Vector2i.RIGHT, Vector2i.UP, Vector2i.DOWN][_rng.randi() % 4]
		)
		var is_inside = Rect2i(Vector2i.ZERO, count).has_point(to)
		if is_inside and (not to in open or _rng.randf() < 0.04):
			doors[from + to] = _rng.randf() < 0.2
			if not to in open:
				open.append(to)
	return doors


func _add_wall(corner, along, length, opening):
	var gap = _rng.randf_range(0.8, length - DOOR - 0.8)
	if opening == false:
		doorways.append([corner + along * (gap + DOOR / 2), along])
	var spans = [[0.0, length]] if opening == null else [[0.0, gap], [gap + DOOR, length]]
	for span in [] if opening else spans:
		var line = Rect2(corner + along * span[0], along * (span[1] - span[0]))
		blocks.append([line.grow(WALL / 2), 3.0])
