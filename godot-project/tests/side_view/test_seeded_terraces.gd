extends "terrace.gd"
## Players that jump a little less wander at random, and agents have to get wherever those stood.

const Landscape := preload("landscape.gd")
const WEAKER := 0.93
const PLAYERS := 5
const SIZES := [Vector2(24, 48), Vector2(14, 22), Vector2(28, 56), Vector2(40, 40), Vector2(20, 26)]
## Each is a gravity, the tiles that a jump rises, and a speed.
const LEGS := [[980, 3.23, 200], [1600, 2.4, 260], [600, 4.3, 140], [2400, 3.4, 320]]
const RATES := [60, 30, 120]

## Pixels that a weaker player stays further from a hazard than it has to.
const CAUTION := 5

var _hazards := []
var _jumps := 0
var _misses := 0


class Wanderer:
	var rng := RandomNumberGenerator.new()
	var axis := 1.0
	var rate := 60

	func get_move_axis():
		if rng.randi() % (rate if axis else rate / 4) == 0:
			axis = [-1.0, 1.0, 1.0, -1.0, 0.0][rng.randi() % 5]
		return axis

	func is_jump_pressed():
		return rng.randi() % (rate / 5) == 0

	func is_drop_pressed():
		return rng.randi() % (2 * rate) == 0

	func get_climb_axis():
		return 0.0


## Jolt has no part in 2D.
func variants():
	return [] if is_jolt() else super()


func _exit_tree():
	Engine.physics_ticks_per_second = 60


func _legs(level_seed):
	var legs = LEGS[level_seed % LEGS.size()]
	return {
		agent_size = SIZES[level_seed % SIZES.size()],
		gravity = legs[0],
		jump_velocity = sqrt(2.0 * legs[0] * legs[1] * cell),
		run_speed = legs[2],
		max_fall_speed = 3000,
		drop_through = variant == "driven",
	}


func _odd_legs(level_seed):
	var rng = RandomNumberGenerator.new()
	rng.seed = level_seed
	var legs = _legs(level_seed)
	var acceleration = func():
		return legs.run_speed * rng.randf_range(3, 12) * mini(rng.randi() % 4, 1)
	legs.hazard_mask = HAZARD_LAYER
	legs.fall_gravity_scale = rng.randf_range(1, 2.5)
	legs.ground_acceleration = acceleration.call()
	legs.air_acceleration = acceleration.call()
	legs.air_jumps = [0, 0, 1, 2][rng.randi() % 4]
	return legs


func _is_hurt(body, margin):
	var box = box_of(body).grow(margin)
	return _hazards.any(func(rect): return rect.intersects(box))


## One place on each stretch of floor that a player has stood on.
func _wander(start, level_seed):
	var players = range(PLAYERS).map(func(_index): return character(start))
	for index in PLAYERS:
		players[index].take_legs(map, WEAKER, Wanderer.new())
		players[index].pad.rng.seed = level_seed * PLAYERS + index
		players[index].pad.rate = Engine.physics_ticks_per_second
	var places = {}
	for tick in 60 * Engine.physics_ticks_per_second:
		var heights = players.map(func(player): return player.position.y)
		await ticks()
		for player in players:
			if _has_slipped_through(player, heights.pop_front()) or _is_hurt(player, CAUTION):
				player.position = start + Vector2.UP
				player.velocity = Vector2.ZERO
				continue
			# A player who slides over a floor, and cannot stop on it, has not stood there.
			if not player.is_on_floor() or map.ground_acceleration and not _can_stop(player):
				continue
			var key = Vector2i(player.position.x / (3 * cell), roundi(player.position.y / 16))
			if not key in places and _is_ground(player.position):
				places[key] = player.position
	players.map(func(player): player.free())
	return places.values()


## The engine can let a body slip through a one-way platform, from a slope beside it.
func _has_slipped_through(player, last_height):
	var depth = Vector2.UP * cell / 8
	var tile = layer.local_to_map(player.position + depth)
	var is_one_way = layer.get_cell_atlas_coords(tile).x == OUTLINES.keys().find("=")
	return is_one_way and last_height + depth.y < tile.y * cell and not map.drop_through


func _can_stop(player):
	var slide = player.velocity.x * absf(player.velocity.x) / (2 * player.ground_acceleration)
	return _is_ground(player.position + Vector2.RIGHT * slide)


## The engine can take a body that is sinking through a one-way platform to be on a floor.
func _is_ground(place):
	var query = PhysicsShapeQueryParameters2D.new()
	query.shape = RectangleShape2D.new()
	query.shape.size = Vector2(map.agent_size.x - 0.5, 0.5)
	query.collision_mask = 1
	var meets = func(depth):
		query.transform.origin = place + Vector2.DOWN * depth
		return not level.get_world_2d().direct_space_state.intersect_shape(query, 1).is_empty()
	return meets.call(0.5) and not meets.call(-1)


## Counts its jumps and drops, and those that end on another floor.
func _judge_flights(agent, what):
	var flight = []
	var missed = {}
	var judge = func():
		var body = agent.get_parent()
		var gap = (body.position - flight[2]).abs()
		var is_sloped = fposmod(flight[2].y, 16) > 0.01 or body.get_floor_normal().y > -0.99
		var is_level = gap.y < 1 or gap.y < gap.x + 1 and (is_sloped or gap.y <= 2 * cell)
		var has_left = body.position.distance_to(flight[1]) > 2 or gap.length() < 2
		_jumps += 1
		if not (is_level and has_left and body.is_on_floor()):
			_misses += 1
			missed[str(flight)] = missed.get(str(flight), 0) + 1
			check(missed[str(flight)] <= 2, "%s: %s was missed again" % [what, flight])
			print("%s: %s ended at %s" % [what, flight, body.position])
	agent.link_entered.connect(func(kind, from, to): flight.assign([kind, from, to]))
	agent.link_exited.connect(judge)


func _has_given_up(agent):
	var is_at_end = agent.get_current_path().get_length() < map.agent_size.x / 2
	return agent.get_status() == PlatformerAgent2D.UNREACHABLE and is_at_end


func _try(level_seed, is_odd = false):
	Engine.physics_ticks_per_second = RATES[level_seed % RATES.size()]
	var land = Landscape.new(level_seed)
	lay(land.rows, _odd_legs(level_seed) if is_odd else _legs(level_seed))
	var in_pixels = func(rect): return Rect2(rect.position * cell, rect.size * cell)
	_hazards = land.hazards().map(in_pixels) if is_odd else []
	_hazards.map(hazard)
	await settle()
	var start = at(land.start.x, land.start.y)
	var places = await _wander(start, level_seed)
	var sealed = land.sealed.map(func(place): return at(place.x, place.y))
	var what = "seed %d" % level_seed
	var agents = (places + sealed).map(func(goal): return runner(start, {target_position = goal}))
	agents.map(_judge_flights.bind(what))
	var hurt = {}
	var is_over = func():
		for agent in agents.duplicate():
			if _is_hurt(agent.get_parent(), 0):
				hurt.get_or_add(agent, feet_of(agent))
			var has_arrived = agent.get_status() == PlatformerAgent2D.ARRIVED
			var is_sealed = agent.target_position in sealed
			if has_arrived:
				check(not is_sealed, what + ": a sealed place was reached")
			var gap = feet_of(agent).distance_to(agent.target_position)
			if has_arrived and gap > 1.1 * map.agent_size.x + 6:
				# The agent has stopped behind another, which has since left. This sends it on.
				agent.target_position = agent.target_position
			elif has_arrived or is_sealed and _has_given_up(agent):
				# The agent leaves, as it would keep others from their goals.
				agents.erase(agent)
				agent.set_block_signals(true)
				agent.get_parent().free()
		return agents.all(has_verdict)
	await until(is_over, 90, what + ": every verdict")
	same(hurt.values(), [], what + ": the places where a hazard was touched")
	for agent in agents:
		var goal = agent.target_position
		var account = "%s: at %s, the status for %s" % [what, feet_of(agent), goal]
		var status = PlatformerAgent2D.UNREACHABLE if goal in sealed else PlatformerAgent2D.ARRIVED
		same(agent.get_status(), status, account)
	# Those without a way may still be going as near as they can.
	agents.map(func(agent): agent.set_block_signals(true))
	level.free()
	level = null
	return places.size()


## It has a slope that ends over a pit, at the limit of a jump.
func test_nobody_slides_off_the_tip_of_a_slope():
	await _try(73)


func _try_all(seeds, is_odd):
	var floors = 0
	for level_seed in seeds:
		floors += await _try(level_seed, is_odd)
	print("%s: %d places, %d of %d flights missed" % [variant, floors, _misses, _jumps])
	check(_jumps > 200 and _misses <= _jumps / 100.0, "%d of %d missed" % [_misses, _jumps])


func test_agents_get_wherever_weaker_players_have_stood():
	await _try_all(seeds_for(6, 200), false)


func test_so_do_agents_with_inertia_and_air_jumps_among_hazards():
	await _try_all(seeds_for(16, 200), true)
