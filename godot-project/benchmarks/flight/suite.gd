extends "../town/suite.gd"
## Fliers beside walkers in the same town: making the map, one edit of it, and a chase.

const TOWNS := {"3d": ["box", 20, 500], "hills": ["hills", 20, 500], "small": ["box", 6, 30]}
## The same as a walker's.
const RADIUS := 0.35


func run() -> void:
	for part: String in TOWNS:
		if wants(part):
			await _compare(part)


func _compare(part: String) -> void:
	_town = Town.new(TOWNS[part][0], TOWNS[part][1])
	_count = TOWNS[part][2]
	add_child(_town)
	var ground := await _time_mapping(_town.new_map())
	# This flier stays, so that the air is not mapped again for each round.
	var air := await _time_mapping(_flier(_town.crossing(Vector2i.ONE)))
	var edits: Array[float] = []
	for index in 9:
		edits.append(await _time_mapping(_crate(index)))
	var contenders := {
		none = time_ticks.bind(TIMED_TICKS),
		walkers = _chase.bind("walkers", _prowl_chaser),
		fliers = _chase.bind("fliers", _flying_chaser),
	}
	var times := await race(contenders, 3)
	var row := {
		"town": part,
		"mapping the ground": ground,
		"mapping the air": air,
		"an edit of both": median(edits),
		"chasers": _count,
		"walkers' tick": times.walkers,
		"fliers' tick": times.fliers,
		"fliers / walkers": times.fliers / times.walkers,
	}
	add_row("Flight: ms", row)
	_town.free()


## Milliseconds from when a node is added to the town until the map has caught up with it.
func _time_mapping(node: Node) -> float:
	var start := Time.get_ticks_usec()
	_town.add_child(node)
	if node is PursuitMap:
		_town.map = node
	await wait_ticks(3)
	while not _town.map.call("is_ready") or _town.map.call("is_baking"):
		OS.delay_usec(100)
		await wait_ticks(1)
	return (Time.get_ticks_usec() - start) / 1000.0


func _crate(index: int) -> Node:
	var body := StaticBody3D.new()
	var holder := CollisionShape3D.new()
	holder.shape = BoxShape3D.new()
	body.add_child(holder)
	body.position = _town.to_world(Vector2(3.0 + 7.0 * index, 1.0)) + Vector3.UP * 0.5
	return body


func _flier(place: Vector2) -> Node:
	var body := _town.character(place) as CharacterBody3D
	var ball := SphereShape3D.new()
	ball.radius = RADIUS
	(body.get_child(0) as CollisionShape3D).shape = ball
	var agent := PursuitAgent.new()
	agent.locomotion = PursuitAgent.FLY
	agent.move_speed = CHASE_SPEED
	body.add_child(agent)
	return body


func _flying_chaser(index: int) -> Node:
	var body := _flier(_town.street_place(index))
	(body.get_child(1) as PursuitAgent).target = _player as Node3D
	return body
