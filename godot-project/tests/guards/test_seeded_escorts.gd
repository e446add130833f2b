extends "garrison.gd"
## A ready guard follows a random player through generated houses with doors, stairs and a lift.

const STOREY := 3.0
const ROOMS := Vector2i(3, 3)
## Metres a second under which the player counts as held up, when it wants to walk.
const CRAWL := 0.5

var _rng := RandomNumberGenerator.new()


func variants():
	return [] if is_threaded() else super()


func _scene(title):
	return (
		load("res://addons/prowl/scenes/%s_%s.tscn" % [title, "3d" if is_3d else "2d"])
		. instantiate()
	)


## Rooms, with a door in some doorways. They are open to the stairs and the lift along X = 0.
func _add_storey(warren, base):
	for piece in warren.blocks.filter(func(one): return one[0].end.x > Warren.WALL):
		block(piece[0], minf(piece[1], STOREY - 0.3), base)
	for doorway in warren.doorways.filter(func(_one): return _rng.randf() < 0.5):
		var door = _scene("door")
		door.size.x = Warren.DOOR * metre
		door.close_behind = _rng.randf() < 0.5
		var turn = -doorway[1].angle()
		add(
			door,
			level,
			{
				position = at(doorway[0].x, doorway[0].y, base),
				rotation = Vector3(0, turn, 0) if is_3d else -turn
			}
		)


func _build_house(level_seed):
	new_level()
	_rng.seed = level_seed
	var warren = Warren.new(level_seed, ROOMS)
	_add_storey(warren, 0.0)
	if is_3d:
		# Both storeys have one plan, so that they have one size.
		block(Rect2(Vector2(-2, 0), warren.size + Vector2(2, 0)), 0.2, STOREY - 0.2)
		_add_storey(warren, STOREY)
		# Every other house has no stairs, since a player who has those seldom waits for a lift.
		for step in 15 * (level_seed % 2):
			block(Rect2(-2.3 - 0.3 * step, 1, 0.3, 2), STOREY - 0.2 * step)
		var lift = add(_scene("lift"), level, {position = at(-3.5, warren.size.y - 3, 0.0)})
		lift.get_node("Bottom").position.y = 0.02
		lift.get_node("Car").position.y = 0.02
	await bake(Rect2(Vector2(-9, 0), warren.size + Vector2(9, 0)))


func test_a_companion_keeps_up_and_never_holds_its_leader_up():
	var near_ticks = 0
	var all_ticks = 0
	var longest_hold = 0
	var rides = 0
	for level_seed in seeds_for(2, 100):
		await _build_house(level_seed)
		var places = map.get_reachable_points(at(-1, 5), 200 * metre, metre)
		if is_3d:
			places += map.get_reachable_points(at(-1, 5, STOREY), 200.0, 1.0)
		var leader = player(-1, 5)
		leader.collision_mask = 1
		# The player's agent only finds its way and works doors and lifts. It gives way to nobody.
		var agent = add(
			prowl("PursuitAgent"), leader, {avoidance_enabled = false, idle_physics = true}
		)
		var body = ready_guard(-1, 7, {leader = leader})
		var held = 0
		for tick in 60 * 90:
			if tick % 1200 == 0 or agent.is_target_reached() and _rng.randf() < 0.02:
				agent.move_speed = _rng.randf_range(1.5, 5.0) * metre
				agent.target_position = places[_rng.randi() % places.size()]
			var before = leader.position
			await ticks()
			all_ticks += 1
			near_ticks += int(body.position.distance_to(leader.position) < 9 * metre)
			rides += int(
				(
					is_3d
					and flat(leader.position).x < -2
					and flat(leader.position).y > 6
					and absf(leader.position.y - 1.5) < 0.017
				)
			)
			var is_slow = leader.position.distance_to(before) * 60 < CRAWL * metre
			var is_waiting = (
				agent.get_status()
				in [PursuitAgent.QUEUED, PursuitAgent.BLOCKED, PursuitAgent.MOVING]
			)
			held = held + 1 if is_slow and is_waiting and gap(body, leader) < 0.9 else 0
			longest_hold = maxi(longest_hold, held)
			check(
				held != 61,
				"seed %d: held up at %s. %s" % [level_seed, leader.position, agent.explain()]
			)
	var share = near_ticks / float(all_ticks)
	print(
		(
			">> %s: near for %.3f of the time, held up for at most %d ticks, %d rides"
			% [variant, share, longest_hold, rides]
		)
	)
	check(share >= 0.95, share)
	check(rides > 0 or not is_3d, "nobody has taken the lift")
