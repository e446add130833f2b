extends RefCounted
## An ordinary level from a seed: a house of several storeys, a shed and a pen, at any angles, in a
## yard on uneven ground. It knows what can be reached in it. `builder.gd` makes it real.

const Kit := preload("kit.gd")
## Heights along each side of the yard, and the metres between them.
const YARD_POINTS := 33
const YARD_SPACING := 2.0
## How far a ground floor is above the yard.
const DOORSTEP := 0.15
const SIDES: Array[Vector3i] = [Vector3i.FORWARD, Vector3i.LEFT, Vector3i.BACK, Vector3i.RIGHT]

## The middle of the yard.
var origin: Vector3
var heights := PackedFloat32Array()
## Each has a `transform`, a `cell_size`, and `pieces` with a `layer`, `cell`, `turns` and `boxes`.
var buildings := []
## Each has a `size`, a `transform`, and whether it `is_round`.
var clutter := []
## The ends of the track of a cart that never stops.
var track: Array[Vector3] = []
## Each has a `name`, a `place`, and whether it `is_reachable` from `start`.
var spots := []
var start: Vector3
## A patrol through the yard, the top storey and the shed, which ends in a room of the house.
var route := PackedVector3Array()
## A place in another room of the house.
var noise: Vector3

var _rng := RandomNumberGenerator.new()
## Circles of level ground that clutter keeps out of: x and z, and the radius as y.
var _plots: Array[Vector3] = []
var _waves := []


func _init(level_seed):
	_rng.seed = hash(level_seed)
	origin = Vector3(_between(-40, 40), _between(-3, 3), _between(-40, 40))
	for wave in 3:
		_waves.append([Vector2.from_angle(_between(0, TAU)) * _between(0.1, 0.3), _between(0, TAU)])
	var bearing = _between(0, TAU)
	var toward = func(turn, distance):
		return origin + Vector3.RIGHT.rotated(Vector3.UP, bearing + turn) * distance
	var rooms = _add_building(
		"house", toward.call(PI, 6.0), Vector3i(_pick([2, 3]), _pick([2, 3]), 2)
	)
	var shed = _add_building("shed", toward.call(0.0, 21.0), Vector3i.ONE)
	_add_pen(toward.call(1.2, 19.0))
	for index in YARD_POINTS * YARD_POINTS:
		var point = Vector3(index % YARD_POINTS, 0, floori(index / float(YARD_POINTS)))
		point = origin + (point - Vector3.ONE * (YARD_POINTS - 1) / 2) * YARD_SPACING
		heights.append(ground_at(point).y - origin.y)
	var yard = range(4).map(func(_index): return _free_place())
	for place in yard:
		spots.append({name = "yard", place = place, is_reachable = true})
	for index in 14:
		_add_clutter(_free_place(), 2.0)
	start = yard[0]
	var last = _pick(rooms.slice(0, -1))
	route = [yard[1], shed[0], rooms[-1], last]
	noise = _pick(rooms.filter(func(room): return room != last))


## The yard under a point, which is level round the buildings.
func ground_at(point):
	var flat = Vector2(point.x, point.z)
	var height = 0.0
	for wave in _waves:
		height += 0.45 * sin(wave[0].dot(flat) + wave[1])
	for plot in _plots:
		height *= smoothstep(plot.y + 2, plot.y + 9, flat.distance_to(Vector2(plot.x, plot.z)))
	return Vector3(point.x, origin.y + height, point.z)


func _between(low, high):
	return _rng.randf_range(low, high)


func _pick(options):
	return options[_rng.randi() % options.size()]


func _any_angle(place):
	return Transform3D(Basis(Vector3.UP, _between(0, TAU)), place)


## A place in the yard with room round it.
func _free_place():
	var taken = spots.map(func(spot): return spot.place)
	taken.append_array(clutter.map(func(item): return item.transform.origin))
	while true:
		var place = ground_at(origin + Vector3(_between(-28, 28), 0, _between(-28, 28)))
		var is_clear_of = func(other, gap):
			return Vector2(other.x - place.x, other.z - place.z).length() > gap
		if (
			_plots.all(func(plot): return is_clear_of.call(plot, plot.y + 3))
			and taken.all(func(other): return is_clear_of.call(other, 3.5))
		):
			return place


func _add_clutter(place, largest):
	var size = Vector3(_between(0.3, largest), _between(0.2, 1.6), _between(0.3, largest))
	var transform = _any_angle(place + Vector3.UP * (size.y / 2 - 0.05))
	clutter.append({size = size, transform = transform, is_round = _rng.randf() < 0.3})


func _add_pen(place):
	var frame = _any_angle(place)
	_plots.append(Vector3(place.x, 4.5, place.z))
	for side in 4:
		var turned = frame.rotated_local(Vector3.UP, side * PI / 2)
		var transform = turned.translated_local(Vector3(0, 0.5, 3))
		clutter.append({size = Vector3(6.1, 1.4, 0.1), transform = transform, is_round = false})
	track = [frame * Vector3(-2, 0.4, -1.8), frame * Vector3(2, 0.4, -1.8)]
	spots.append({name = "pen", place = frame * Vector3(0, 0, 1.5), is_reachable = false})


## `size` counts rooms and storeys. Returns a place in each room that can be reached, lowest first.
func _add_building(title, place, size):
	var kit = Kit.new(_between(8.0, 8.6) if size.y > 1 else _between(4, 6), _between(0.17, 0.2))
	var span = Vector3(size.x - 1, 0, size.z - 1) * kit.room
	var transform = _any_angle(place + Vector3.UP * DOORSTEP).translated_local(-span / 2)
	var cell_size = Vector3(kit.room, kit.storey, kit.room)
	var building = {transform = transform, cell_size = cell_size, pieces = []}
	buildings.append(building)
	_plots.append(Vector3(place.x, Vector2(size.x, size.z).length() * kit.room / 2, place.z))
	var reachable = []
	var wells = {}
	var arrival = Vector3i.ZERO
	for storey in size.y + 1:
		var cells = []
		for index in size.x * size.z:
			cells.append(Vector3i(index % size.x, storey, floori(index / float(size.x))))
		for cell in cells:
			var well = wells.get(cell, [Vector2.ZERO, 0])
			_place(building, "floors", cell, well[1], kit.slab(well[0]))
		if storey == size.y:
			var roof = transform * (Vector3(cells[0]) * cell_size)
			spots.append({name = title + " roof", place = roof, is_reachable = false})
			break
		var others = cells.filter(func(cell): return cell != arrival)
		# Without one of its corners, a storey still hangs together.
		var corners = others.filter(func(cell): return cell.x in [0, size.x - 1])
		var locked = _pick(corners) if corners and (size.x == 2 or storey > 0) else null
		var open = _connect_rooms(building, kit, cells, arrival, locked)
		var flights = open.filter(func(cell): return cell != arrival and storey < size.y - 1)
		var flight = _pick(flights) if flights else null
		if flight != null:
			arrival = flight + Vector3i.UP
			wells[arrival] = _add_flight(building, kit, flight)
		for cell in cells:
			var middle = transform.translated_local(Vector3(cell) * cell_size)
			var has_flight = cell == flight or cell in wells
			var spot = (
				middle * (Vector3(1, 0, 1) * (kit.room / 2 - 1) if has_flight else Vector3.ZERO)
			)
			spots.append(
				{name = "%s %s" % [title, cell], place = spot, is_reachable = cell in open}
			)
			if cell in open:
				reachable.append(spot)
			for corner in (
				[] if has_flight or size.y == 1 else [Vector3(1, 0, 1), Vector3(-1, 0, 1)]
			):
				_add_clutter(middle * (corner * _pick([-2.4, 2.4])), 1.0)
	return reachable


func _place(building, layer, cell, turns, boxes):
	building.pieces.append({layer = layer, cell = cell, turns = turns, boxes = boxes})


## Builds a storey's walls, with doorways along a random tree. The `locked` room gets only gaps that
## are too narrow. Returns the rooms that can be reached.
func _connect_rooms(building, kit, cells, first, locked):
	var open = [first]
	# By the sum of the two cells that they are between.
	var doors = {}
	if first.y == 0:
		doors[first * 2 + _pick(SIDES.slice(0, 2))] = _between(1.3, 2.0)
	while open.size() < cells.size() - int(locked != null):
		var from = _pick(open)
		var to = from + _pick(SIDES)
		if to in cells and to != locked and not to in open:
			open.append(to)
			doors[from + to] = _between(1.3, 2.0)
	var built = {}
	for cell in cells:
		for side in 4:
			var beyond = cell + SIDES[side]
			if not cell + beyond in built:
				built[cell + beyond] = true
				var gap = _pick([0.0, 0.6]) if locked in [cell, beyond] else 0.0
				var boxes = kit.wall(doors.get(cell + beyond, gap), _between(-0.9, 0.9))
				_place(building, "walls %d" % side, cell, side, boxes)
	return open


## Returns half the size of the hole that it needs in the floor above, and its quarter turns.
func _add_flight(building, kit, cell):
	var turns = _rng.randi() % 4
	var kind = _pick(["stairs", "stairs", "open stairs", "spiral", "spiral", "ramp"])
	if kind == "spiral":
		_place(building, "flights", cell, turns, kit.spiral())
		return [Vector2.ONE * (Kit.SPIRAL_RADIUS + 0.1), turns]
	var tread = _between(0.25, 0.29)
	var width = _between(1.3, 1.8)
	var length = tread * Kit.STEPS
	var boxes = (
		kit.ramp(length, width) if kind == "ramp" else kit.stairs(tread, width, kind != "stairs")
	)
	_place(building, "flights", cell, turns, boxes + _pick([[], kit.casing(length, width)]))
	return [Vector2(length, width + 0.2) / 2, turns]
