extends RefCounted
## The pieces that a building is put together from. Each is a list of boxes, `[size, transform]`,
## round the middle of a room's floor. Walls stand on its -Z side, and flights rise toward +X.

const STEPS := 16
const SLAB := 0.2
const WALL := 0.2
const DOOR_HEIGHT := 2.1
const SPIRAL_RADIUS := 2.1

var room: float
var riser: float
var storey: float


func _init(room_size, riser_height):
	room = room_size
	riser = riser_height
	storey = riser * STEPS


static func between(low, high):
	return [high - low, Transform3D(Basis(), (low + high) / 2)]


## `well` is half the size of the hole for a flight from below.
func slab(well = Vector2.ZERO):
	var half = room / 2
	if well == Vector2.ZERO:
		return [between(Vector3(-half, -SLAB, -half), Vector3(half, 0, half))]
	return [
		between(Vector3(-half, -SLAB, -half), Vector3(half, 0, -well.y)),
		between(Vector3(-half, -SLAB, well.y), Vector3(half, 0, half)),
		between(Vector3(-half, -SLAB, -well.y), Vector3(-well.x, 0, well.y)),
		between(Vector3(well.x, -SLAB, -well.y), Vector3(half, 0, well.y)),
	]


func wall(door_width = 0.0, door_offset = 0.0):
	var low = Vector3(-room - WALL, -2 * SLAB, -room - WALL) / 2
	var high = Vector3((room + WALL) / 2, storey - SLAB, low.z + WALL)
	if door_width == 0:
		return [between(low, high)]
	var left = door_offset - door_width / 2
	var right = door_offset + door_width / 2
	return [
		between(low, Vector3(left, high.y, high.z)),
		between(Vector3(right, low.y, low.z), high),
		between(Vector3(left, DOOR_HEIGHT, low.z), Vector3(right, high.y, high.z)),
	]


## Solid steps, or treads with nothing between them.
func stairs(tread, width, is_open):
	var boxes = []
	for step in STEPS:
		var top = (step + 1) * riser
		var front = (step - STEPS / 2.0) * tread
		var low = Vector3(front, top - 0.06 if is_open else 0.0, -width / 2)
		boxes.append(between(low, Vector3(front + tread, top, width / 2)))
	return boxes


func ramp(length, width):
	var turn = Basis(Vector3.BACK, atan2(storey, length))
	var size = Vector3(Vector2(length, storey).length(), SLAB, width)
	return [[size, Transform3D(turn, Vector3.UP * storey / 2 - turn.y * SLAB / 2)]]


## A wall on each side of a flight, up to the ceiling.
func casing(length, width):
	var high = Vector3(length / 2, storey - SLAB, width / 2 + 0.1)
	return [
		between(Vector3(-high.x, 0, width / 2), high),
		between(Vector3(-high.x, 0, -high.z), Vector3(high.x, high.y, -width / 2)),
	]


## It winds three quarters of the way round a post, to a landing.
func spiral():
	var boxes = [
		between(Vector3(-0.2, 0, -0.2), Vector3(0.2, storey + 1, 0.2)),
		between(Vector3(0, storey - SLAB, -1.5), Vector3(SPIRAL_RADIUS + 0.2, storey, 0)),
	]
	for step in STEPS - 1:
		var top = (step + 1) * riser
		var box = between(Vector3(0, top - riser, -0.7), Vector3(SPIRAL_RADIUS, top, 0))
		var turn = Basis(Vector3.UP, deg_to_rad(18.0) * (step + 1 - STEPS))
		boxes.append([box[0], Transform3D(turn) * box[1]])
	return boxes
