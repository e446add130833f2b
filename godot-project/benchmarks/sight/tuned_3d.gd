extends Node3D
## One loop for all guards, with a grid and direct ray queries.

signal sighting_changed(guard: Node3D, target: Node3D, visible: bool)

const RANGE := 15.0
const HEIGHTS: Array[float] = [1.0, 1.7, 0.1]
const EYE := Vector3(0, 1.6, 0)

## For each guard, the targets that it sees.
var seen: Array[Array] = []

var _guards: Array[Node3D] = []
var _targets: Array[Node3D] = []
var _period := 1
var _tick := 0
var _query := PhysicsRayQueryParameters3D.new()


func _init(period: int, mask: int, guards: Array[Node], targets: Array[Node]) -> void:
	_period = period
	_query.collision_mask = mask
	_guards.assign(guards)
	_targets.assign(targets)
	for guard in guards:
		seen.append([])


func _physics_process(_delta: float) -> void:
	# A cell is twice the range, and a target is in the four that it can be seen from. Each guard
	# then needs one look-up.
	var grid := {}
	var places := PackedVector3Array()
	for index in _targets.size():
		var place := _targets[index].global_position
		places.append(place)
		var corner := Vector2i(
			((Vector2(place.x, place.z) - Vector2(RANGE, RANGE)) / (2 * RANGE)).floor()
		)
		for cell: Vector2i in [
			corner, corner + Vector2i.RIGHT, corner + Vector2i.DOWN, corner + Vector2i.ONE
		]:
			grid.get_or_add(cell, []).append(index)
	var space := get_world_3d().direct_space_state
	_tick += 1
	for index in range(_tick % _period, _guards.size(), _period):
		var pose := _guards[index].global_transform
		var eye := pose.origin + EYE
		var forward := -pose.basis.z
		var now := []
		for other: int in grid.get(Vector2i((Vector2(eye.x, eye.z) / (2 * RANGE)).floor()), now):
			var feet := places[other] - eye
			if feet.length_squared() > (RANGE + 1) * (RANGE + 1) or feet.dot(forward) < 0:
				continue
			for height in HEIGHTS:
				var offset := feet + Vector3(0, height, 0)
				var distance := offset.length()
				if distance <= RANGE and offset.dot(forward) >= 0.5 * distance:
					_query.from = eye
					_query.to = eye + offset
					if space.intersect_ray(_query).is_empty():
						now.append(_targets[other])
						break
		if now != seen[index]:
			for target: Node3D in now + seen[index]:
				if (target in now) != (target in seen[index]):
					sighting_changed.emit(_guards[index], target, target in now)
			seen[index] = now
