extends "plan.gd"
## A block of cubic cells from a seed, at any angle. It is either a building, whose rooms have
## windows and hatches, or a cave, which is tilted and partly rock. `builder.gd` makes it real.

const SIZE := Vector3i(3, 2, 3)
const CELL := 3.4
const WALL := 0.2
## The radii of the fliers. Each opening is either over four of a radius, or under two.
const RADII := [0.15, 0.31, 0.64]
const OPENINGS := [0.0, 0.0, 0.25, 0.61, 0.61, 1.25, 1.25, 2.6, 2.6, 2.6]
## This cell stands for all the air round the block.
const OUTSIDE := Vector3i(-1, -1, -1)

## The transform of the first cell's middle.
var frame: Transform3D
## The cells that are not rock.
var cells := []
## Each has the two `cells` that it joins, a `width`, and a `transform` whose -Z leads through it.
var openings := []


func _init(level_seed):
	_rng.seed = hash(level_seed)
	origin = Vector3(_between(-40, 40), _between(-3, 3), _between(-40, 40))
	heights.resize(YARD_POINTS * YARD_POINTS)
	track = [origin + Vector3(25, 0.4, 25), origin + Vector3(28, 0.4, 25)]
	start = origin + Vector3(-14, 3, 0)
	var is_cave = level_seed % 2 == 1
	frame = _any_angle(origin + Vector3.UP * 9)
	frame = frame.rotated_local(Vector3.RIGHT, _between(0.1, 0.7) if is_cave else 0.0)
	frame = frame.translated_local(-Vector3(SIZE - Vector3i.ONE) * CELL / 2)
	var block = {transform = frame, cell_size = Vector3.ONE * CELL, pieces = []}
	buildings.append(block)
	var all = range(SIZE.x * SIZE.y * SIZE.z).map(
		func(index):
			return Vector3i(index % SIZE.x, index / SIZE.x / SIZE.z, index / SIZE.x % SIZE.z)
	)
	cells = all.filter(func(_cell): return not is_cave or _rng.randf() > 0.25)
	for cell in all:
		if not cell in cells:
			_place(block, "rock", cell, 0, [[Vector3.ONE * (CELL + WALL), Transform3D()]])
			continue
		var boxes = []
		for step in SIDES + [Vector3i.UP, Vector3i.DOWN]:
			var beyond = cell + step if cell + step in all else OUTSIDE
			if beyond == OUTSIDE or beyond in cells and cell < beyond:
				boxes.append_array(_add_wall(cell, step, beyond))
		_place(block, "walls", cell, 0, boxes)


func middle_of(cell):
	return start if cell == OUTSIDE else frame * (Vector3(cell) * CELL)


## The cells that a ball can get to from one, by a flood through the openings that are not plugged.
func flood(first, radius):
	var reached = [first]
	for cell in reached:
		for opening in openings:
			if cell in opening.cells and opening.width > 2 * radius and opening.plug == null:
				reached.append_array(opening.cells.filter(func(one): return not one in reached))
	return reached


## The boxes of a wall with a square opening in it, round the middle of its cell.
func _add_wall(cell, step, beyond):
	var width = _pick(OPENINGS) if beyond != OUTSIDE or _rng.randf() < 0.25 else 0.0
	var facing = Basis.looking_at(step, Vector3.UP if step.y == 0 else Vector3.RIGHT)
	var wall = Transform3D(facing, Vector3(step) * CELL / 2)
	var corner = Vector3(CELL + WALL, CELL + WALL, WALL) / 2
	var boxes = [Kit.between(-corner, corner)]
	if width > 0:
		var play = (CELL - WALL - width) / 2
		var middle = Vector3(_between(-play, play), _between(-play, play), 0)
		var low = middle - Vector3(width, width, WALL) / 2
		var high = middle + Vector3(width, width, WALL) / 2
		boxes = [
			Kit.between(-corner, Vector3(low.x, corner.y, high.z)),
			Kit.between(Vector3(high.x, -corner.y, low.z), corner),
			Kit.between(Vector3(low.x, -corner.y, low.z), Vector3(high.x, low.y, high.z)),
			Kit.between(Vector3(low.x, high.y, low.z), Vector3(high.x, corner.y, high.z)),
		]
		var place = frame.translated_local(Vector3(cell) * CELL) * wall.translated_local(middle)
		openings.append({cells = [cell, beyond], width = width, transform = place, plug = null})
	return boxes.map(func(box): return [box[0], wall * box[1]])
