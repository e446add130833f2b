extends RefCounted
## Caves that a random walker has dug, as rows of "." for open cells and "#" for rock.

var rows: PackedStringArray = []

var _dug: Array[Vector2i] = []
var _rng := RandomNumberGenerator.new()


func _init(side: int) -> void:
	_rng.seed = 1
	var cells := "#".repeat(side * side).to_ascii_buffer()
	var place := Vector2.ONE * side / 2.0
	var heading := 0.0
	for step in floori(side * side / 12.0):
		heading += _rng.randf_range(-0.8, 0.8)
		place = (place + Vector2.from_angle(heading)).clampf(4.0, side - 5.0)
		_dug.append(Vector2i(place))
		for y in range(_dug[-1].y - 1, _dug[-1].y + 2):
			for x in range(_dug[-1].x - 1, _dug[-1].x + 2):
				cells[y * side + x] = ".".unicode_at(0)
	for y in side:
		rows.append(cells.slice(y * side, (y + 1) * side).get_string_from_ascii())


## Each trip is two open cells.
func trips(count: int) -> Array[Vector4i]:
	var all: Array[Vector4i] = []
	for trip in count:
		var from := _dug[_rng.randi() % _dug.size()]
		var to := _dug[_rng.randi() % _dug.size()]
		all.append(Vector4i(from.x, from.y, to.x, to.y))
	return all
