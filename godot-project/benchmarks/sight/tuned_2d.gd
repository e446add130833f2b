extends Node2D
## One loop for all guards, with a grid and direct ray queries.

signal sighting_changed(guard: Node2D, target: Node2D, visible: bool)

const RANGE := 300.0
## Across the line of sight: the centre and both edges.
const EDGES: Array[float] = [0.0, 7.84, -7.84]

## For each guard, the targets that it sees.
var seen: Array[Array] = []

var _guards: Array[Node2D] = []
var _targets: Array[Node2D] = []
var _period := 1
var _tick := 0
var _query := PhysicsRayQueryParameters2D.new()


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
	var places := PackedVector2Array()
	for index in _targets.size():
		var place := _targets[index].global_position
		places.append(place)
		var corner := Vector2i(((place - Vector2(RANGE, RANGE)) / (2 * RANGE)).floor())
		for cell: Vector2i in [
			corner, corner + Vector2i.RIGHT, corner + Vector2i.DOWN, corner + Vector2i.ONE
		]:
			grid.get_or_add(cell, []).append(index)
	var space := get_world_2d().direct_space_state
	_tick += 1
	for index in range(_tick % _period, _guards.size(), _period):
		var pose := _guards[index].global_transform
		var eye := pose.origin
		var forward := pose.x
		var now := []
		for other: int in grid.get(Vector2i((eye / (2 * RANGE)).floor()), now):
			var center := places[other] - eye
			if center.length_squared() > RANGE * RANGE or center.dot(forward) < -8:
				continue
			var across := center.orthogonal().normalized()
			for edge in EDGES:
				var offset := center + across * edge
				var distance := offset.length()
				if distance <= RANGE and offset.dot(forward) >= 0.5 * distance:
					_query.from = eye
					_query.to = eye + offset
					if space.intersect_ray(_query).is_empty():
						now.append(_targets[other])
						break
		if now != seen[index]:
			for target: Node2D in now + seen[index]:
				if (target in now) != (target in seen[index]):
					sighting_changed.emit(_guards[index], target, target in now)
			seen[index] = now
