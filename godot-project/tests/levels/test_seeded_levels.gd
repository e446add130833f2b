extends "../support/live.gd"
## Ordinary levels from a seed, each built in five ways, with the clock running while tiles bake.

const Plan := preload("../support/levels/plan.gd")
const Builder := preload("../support/levels/builder.gd")
const GUARD := preload("res://addons/prowl/scenes/guard_3d.tscn")
## Metres within which the guard has been at a place.
const THERE := 1.2


func variants():
	return ["bodies", "server"] if is_threaded() else Builder.WAYS


func _build(level_seed):
	var level = add(Builder.new(Plan.new(level_seed), variant))
	map = add(PursuitMap.new(), level)
	return level


func _reaches(from, to):
	var path = map.find_path(from, to)
	return path.status == PursuitPath.Status.COMPLETE and path.points[-1].distance_to(to) < 0.5


## The limit is for a walk at the guard's pace, from wherever it has got to once the map is ready.
func _visits(guard, place, what):
	var is_there = func(): return guard.global_position.distance_to(place) < THERE
	var plans = record(guard.get_node("PursuitAgent").path_changed)
	await wait_for(func(): return map.is_ready() or is_there.call())
	var limit = 5 + 1.3 * map.find_path(guard.global_position, place).length / guard.walk_speed
	for tick in ceili(limit * 60):
		if is_there.call():
			break
		await ticks()
	var account = [what, guard.global_position, place, plans.slice(-12)]
	check(is_there.call(), "%s: it is at %s, not %s, after %s" % account)
	return is_there.call()


func test_what_can_be_reached_is_what_the_plan_says():
	for level_seed in seeds_for(range(6), 100):
		var level = _build(level_seed)
		await wait_for(map.is_ready)
		for spot in level.plan.spots:
			var what = "seed %d: %s" % [level_seed, spot.name]
			near(map.get_closest_point(spot.place), spot.place, 0.3, what + ": the mesh")
			same(
				_reaches(level.plan.start, spot.place), spot.is_reachable, what + ": the way there"
			)
			same(_reaches(spot.place, level.plan.start), spot.is_reachable, what + ": the way back")
		level.free()


func test_the_ready_guard_walks_its_patrol_and_goes_to_a_noise():
	var is_walked = func(level_seed):
		return Builder.WAYS[level_seed % Builder.WAYS.size()] == variant
	# The last three are a ramp between walls, and two houses that exceed an agent's search.
	for level_seed in seeds_for([0] + [19, 20, 73].filter(is_walked), 100):
		var level = _build(level_seed)
		var plan = level.plan
		var properties = {position = plan.start + Vector3.UP * 0.1, route = plan.route}
		var guard = add(GUARD.instantiate(), level, properties)
		# Each level is walked in one of its ways and run in the others. Nobody looks at the cone.
		if not is_walked.call(level_seed):
			guard.walk_speed = guard.run_speed
		guard.get_node("FovDetector/FovDisplay").free()
		var refusals = record(guard.get_node("PursuitAgent").target_unreachable)
		var is_on_course = true
		for stop in plan.route.size():
			var what = "seed %d: stop %d" % [level_seed, stop]
			is_on_course = is_on_course and await _visits(guard, plan.route[stop], what)
		if is_on_course:
			ProwlServer.make_noise_at(level, plan.noise, 400.0)
			await _visits(guard, plan.noise, "seed %d: the noise" % level_seed)
		same(refusals, [], "seed %d: target_unreachable" % level_seed)
		level.free()


func test_a_still_level_stops_baking_and_its_ticks_do_not_grow():
	for level_seed in seeds_for([0], 100):
		var level = _build(level_seed)
		var guard = add(
			GUARD.instantiate(), level, {position = level.plan.start + Vector3.UP * 0.1}
		)
		guard.get_node("FovDetector/FovDisplay").free()
		await wait_for(map.is_ready)
		level.cart.process_mode = PROCESS_MODE_DISABLED
		await seconds(5)
		await wait_for(func(): return not map.is_baking())
		var baked = map.get_statistics().tiles_baked
		var first = await reads_in(2000)
		var memory = Performance.get_custom_monitor("Prowl/memory_kib")
		await ticks(6000)
		var last = await reads_in(2000)
		var what = "seed %d: " % level_seed
		same(map.get_statistics().tiles_baked, baked, what + "tiles baked")
		near(sum(last), sum(first), 0.1 * sum(first), what + "collider reads")
		check(Performance.get_custom_monitor("Prowl/memory_kib") < memory + 64, what + "memory")
		level.free()
