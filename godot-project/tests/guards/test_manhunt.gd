extends "garrison.gd"
## A player is seen, runs for up to 10 s and hides behind cover. Guards that search are set
## against guards that walk to random places, at the same pace and with the same eyes.

enum Kind { SEARCHERS, WANDERERS }

const PLAYER_SPEED := 4.5
const HEAD_START := 3.0
const LIMIT := 100.0


class Wanderer:
	extends ProwlGuard

	var places
	var time := 0.0
	var rng := RandomNumberGenerator.new()

	func _update_mode(mode, delta):
		var agent = get_node("../PursuitAgent")
		time = time + delta if mode == ProwlGuard.SEARCH else 0.0
		if time > 0:
			agent.move_speed = run_speed if time < 8 else (walk_speed + run_speed) / 2
		var statuses = [PursuitAgent.IDLE, PursuitAgent.ARRIVED, PursuitAgent.BLOCKED]
		if (
			mode == ProwlGuard.SEARCH
			and agent.get_status() in statuses + [PursuitAgent.UNREACHABLE]
		):
			agent.target_position = places[rng.randi() % places.size()]
		return mode == ProwlGuard.SEARCH


## The short tests cover physics on its own thread.
func variants():
	return [] if is_threaded() else super()


## A way of up to 10 s to cover from its last turn, and where the guards stand behind its start.
func _escape(level_seed):
	var rng = RandomNumberGenerator.new()
	rng.seed = level_seed
	var places = map.get_reachable_points(at(1, 1), 500 * metre, metre)
	while true:
		var start = places[rng.randi() % places.size()]
		var ends = map.get_reachable_points(start, 10 * PLAYER_SPEED * metre, 0.7 * metre)
		var way = map.find_path(start, ends[rng.randi() % ends.size()]).points
		var cover = map.find_cover(way[-1], way[maxi(way.size() - 2, 0)], 6 * metre)
		var path = map.find_path(start, cover if cover.is_finite() else start)
		var is_behind = func(place):
			var is_apart = place.distance_to(start) > 2 * metre
			return is_apart and map.is_line_walkable(place, start)
		var stands = Array(map.get_reachable_points(start, 4 * metre, metre)).filter(is_behind)
		if stands.size() > 2 and path.points.size() > 3 and path.length < 10 * PLAYER_SPEED * metre:
			return {points = path.points, stands = stands.slice(-3), places = places}


## Seconds from the start of the search until the player is seen, or null if it is never lost.
func _hunt(escape, count, kind, level_seed):
	var team = squad()
	var start = flat(escape.points[0])
	var intruder = player(start.x, start.y)
	var bodies = []
	for stand in escape.stands.slice(0, count).map(flat):
		var mind = Wanderer.new() if kind else ProwlGuard.new()
		if kind:
			mind.places = escape.places
			mind.rng.seed = level_seed * 3 + bodies.size()
		bodies.append(guard(stand.x, stand.y, {squad = team, search_time = 1000}, mind))
		bodies[-1].rotation = facing(start.x - stand.x, start.y - stand.y)
		mind.take_control()
	var time = await _run_and_wait(intruder, Array(escape.points), bodies)
	for node in bodies + [intruder, team]:
		node.free()
	return time


func _run_and_wait(intruder, points, bodies):
	await until(func(): return alert_of(bodies[0]).current_state == AlertSystem.ALERT)
	var lost_at = null
	var sees = func(body): return not body.get_node("Eye").get_visible_targets().is_empty()
	for tick in int(LIMIT * 60):
		await ticks()
		if tick == int(HEAD_START * 60):
			bodies.map(func(body): mind_of(body).release_control())
		if points:
			intruder.position = intruder.position.move_toward(points[0], PLAYER_SPEED * metre / 60)
			points = points.slice(int(intruder.position == points[0]))
		if lost_at == null and ProwlGuard.SEARCH in heard(bodies[0]):
			lost_at = tick
		if not points and tick > HEAD_START * 60 and bodies.any(sees):
			return null if lost_at == null else (tick - lost_at) / 60.0
	return LIMIT


## For each count and kind of guards, the sorted times over so many buildings.
func _trials(buildings):
	var times = {}
	var level_seed = 0
	while times.get([1, Kind.SEARCHERS], []).size() < buildings:
		level_seed += 1
		new_level()
		await build(Warren.new(level_seed))
		var escape = _escape(level_seed)
		var results = {}
		for kind in Kind.values():
			for count in [3, 1]:
				if not null in results.values():
					results[[count, kind]] = await _hunt(escape, count, kind, level_seed)
		for key in [] if null in results.values() else results:
			times.get_or_add(key, []).append(results[key])
	times.values().map(func(list): list.sort())
	return times


func test_searchers_find_a_hider_in_half_the_time_of_wanderers():
	var buildings = size_for(6, 200)
	var times = await _trials(buildings)
	var median = func(key): return times[key][buildings / 2]
	var total = func(key): return times[key].reduce(func(sum, time): return sum + time)
	for key in times:
		var found = 100.0 * times[key].filter(func(time): return time <= 60).size() / buildings
		var figures = [variant, key[0], Kind.keys()[key[1]], median.call(key), found]
		print("manhunt, %s: %d %s: median %.1f s, %.1f%% in 60 s" % figures)
	for count in [1, 3]:
		var keys = [[count, Kind.SEARCHERS], [count, Kind.WANDERERS]]
		var totals = keys.map(total)
		check(totals[0] < totals[1], "%d guards take %s in all" % [count, totals])
		# One hunt takes from 1 to 100 s, so a few of them cannot tell a half from a whole.
		if size_for(false, true):
			var medians = keys.map(median)
			check(medians[0] <= medians[1] / 2, "%d guards take %s" % [count, medians])


func test_moving_an_unseen_and_unheard_player_changes_nothing():
	# The engine does not move a body the same way twice, to the last bit.
	body_kind = "Node"
	var traces = []
	for is_restless in [false, true]:
		new_level()
		await build(Warren.new(7))
		var team = squad()
		var bodies = range(3).map(func(index): return guard(1, 1 + index, {squad = team}))
		var intruder = player(4.5, 1)
		await enters(bodies[0], ProwlGuard.CHASE)
		part(intruder, "PerceptionTarget").visibility = 0
		await seconds(0.2)
		var trace = []
		for tick in 2400:
			if is_restless:
				intruder.position = at(15 + 14 * sin(tick / 50.0), 12 + 11 * cos(tick / 70.0))
			await ticks()
			trace.append(bodies.map(func(body): return [body.transform, mind_of(body).get_mode()]))
		check(ProwlGuard.SEARCH in heard(bodies[2]) and ProwlGuard.GO_HOME in heard(bodies[2]))
		traces.append(trace)
	var differing = range(2400).filter(func(tick): return traces[0][tick] != traces[1][tick])
	same(differing.slice(0, 1), [], "the first tick that differs")
