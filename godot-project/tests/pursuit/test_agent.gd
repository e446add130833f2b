extends "../support/chase.gd"


func variants():
	return ["", "plane"]


func tests_only_in_3d():
	return ["standing_under", "follows_the_ground"]


func _kinds_on_the_way(agent):
	var kinds = {}
	await play(
		func():
			if absf(place_of(agent).z) < 1:
				kinds[map.get_terrain_at(place_of(agent) + Vector3(0.3, 0, 0))] = true
			return agent.is_target_reached(),
		40
	)
	check(agent.is_target_reached())
	return kinds


func test_it_goes_round_a_rock_field_but_carries_on_from_inside():
	flat()
	terrain(Vector3.ZERO, Vector3(16, 4, 16), {kind = "rocks", entry_cost = 40.0})
	await bake()
	var outside = pursuer(at(0, -15), {target_position = at(0, 15)})
	await ticks(2)
	check(outside.get_current_path().length > 36 and outside.get_current_path().cost < 40)
	await seconds(1)
	outside.get_parent().position = at(0, -5)
	await ticks(2)
	same(heard(outside), [PursuitAgent.NEW_TARGET, PursuitAgent.LEFT_PATH])
	same(outside.get_current_path().points.size(), 2)
	near(await arrives(outside), 19 / SPEED, 0.1)


func test_two_profiles_cross_one_river_differently():
	flat()
	terrain(Vector3.ZERO, Vector3(44, 4, 4), {kind = "water", travel_cost = 2.0})
	terrain(at(15, 0), Vector3(4, 4, 5), {kind = "bridge", priority = 1})
	await bake()
	var cat = PursuitProfile.new()
	cat.travel_costs["water"] = INF
	var otter = PursuitProfile.new()
	otter.travel_costs = {&"water": 0.5}
	var dry = await _kinds_on_the_way(
		pursuer(at(2, -9), {target_position = at(2, 9), profile = cat})
	)
	var wet = await _kinds_on_the_way(
		pursuer(at(-2, -9), {target_position = at(-2, 9), profile = otter})
	)
	same([dry.has(&"bridge"), wet.has(&"bridge"), wet.has(&"water")], [true, false, true])
	cat.entry_costs["bridge"] = INF
	same(map.find_path(at(0, -9), at(0, 9), cat).status, PursuitPath.UNREACHABLE)


func test_each_event_has_its_reason_and_nothing_else_searches():
	flat(30)
	block(Vector3(-5, 0, 3), Vector3(5, 3, 4))
	await bake()
	var target = add(Node3D.new(), self, {position = Vector3(8, 0, -24)})
	var agent = pursuer(Vector3(1, 0, 25), {show_debug = true})
	for tick in 90:
		agent.target = target
		target.position = Vector3(8 + sin(tick * 0.1), absf(sin(tick * 0.2)) * 2, -24)
		await ticks()
	same(agent.get_search_count(), 1)
	target.position = Vector3(-8, 0, -24)
	await seconds(0.5)
	agent.get_parent().position = Vector3(25, 0, 25)
	await seconds(0.5)
	block(Vector3(-29, 0, 28), Vector3(-28, 2, 29))
	await play(func(): return false, 0.5)
	same(agent.get_search_count(), 3, "after a change far off")
	block(Vector3(-8.5, 0, -22), Vector3(-7, 2, -21))
	await play(func(): return false, 0.5)
	agent.move_parent = false
	await seconds(2.2)
	agent.move_parent = true
	agent.target = add(Node3D.new(), self, {position = Vector3(20, 0, 20)})
	await arrives(agent)
	await seconds(5)
	var expected = [
		"NEW_TARGET", "TARGET_MOVED", "LEFT_PATH", "MESH_CHANGED", "STUCK", "NEW_TARGET"
	]
	same(
		heard(agent),
		expected.map(func(key): return ClassDB.class_get_integer_constant("PursuitAgent", key))
	)


func test_a_small_node_cap_gets_through_a_maze():
	ProwlServer.deterministic = true
	flat()
	for row in 7:
		var shift = 3 if row % 2 else -3
		block(Vector3(-20 + shift, 0, row * 4 - 13), Vector3(20 + shift, 2, row * 4 - 12.5))
	await bake()
	var agent = pursuer(at(0, 17), {target_position = at(0, -17), max_search_nodes = 6})
	var visited = []
	agent.path_changed.connect(
		func(_reason): visited.append(agent.get_current_path().visited_nodes)
	)
	var shortest = map.find_path(at(0, 17), at(0, -17)).length / SPEED
	await arrives(agent, shortest * 1.1)
	check(visited.max() <= 6 and heard(agent, "target_unreachable").is_empty(), visited)
	check(
		heard(agent).slice(1).all(func(reason): return reason == PursuitAgent.SEARCH_LIMIT),
		heard(agent)
	)


func test_standing_under_the_target_is_not_arriving_and_home_is_found():
	flat()
	block(Vector3(-3, 1.9, -3), Vector3(3, 2, 3))
	await bake()
	var agent = pursuer(at(10, 0), {target_position = Vector3(0, 2, 0)})
	var reached = record(agent.target_reached)
	var home = record(agent.home_reached)
	await seconds(8)
	near(place_of(agent), Vector3.ZERO, 0.5)
	same(
		[heard(agent, "target_unreachable").size(), agent.get_search_count(), agent.has_goal()],
		[1, 1, true]
	)
	agent.return_home()
	await arrives(agent)
	near(place_of(agent), at(10, 0), 1.05)
	same([reached.size(), home.size()], [0, 1])


func test_a_plain_node_follows_the_ground_and_a_centred_body_takes_steps():
	hills(
		Vector3.ZERO, Vector2(40, 40), 1.0, func(x, _z): return 2 * sin(x / 4.0) if x > 0 else 0.0
	)
	block(Vector3(-12, 0, -20), Vector3(-6, 0.33, 20))
	await bake()
	var ghost = add(
		PursuitAgent.new(), add(Node3D.new(), actors), {target_position = Vector3(7, 2, 0)}
	)
	var centred = pursuer(Vector3(-2, 0.9, 5), {target_position = Vector3(-16, 0, 5)})
	centred.get_parent().get_node("Shape").position.y = 0
	near(await arrives(centred), 13 / SPEED, 0.3)
	near(place_of(ghost), Vector3(6, 2, 0), 0.2)


func test_a_thousand_agents_share_the_searches_over_several_ticks():
	flat()
	for index in 120:
		var corner = Vector3(index % 11 * 3 - 16, 0, index / 11 * 3 - 16)
		block(corner, corner + Vector3(0.5, 2, 0.5))
	await bake()
	var settings = {target_position = at(18, 18), avoidance_enabled = false}
	var agents = range(1000).map(
		func(index):
			return add(
				PursuitAgent.new(),
				add(Node3D.new(), actors, {position = at(-18, index * 0.01 - 18)}),
				settings
			)
	)
	var per_tick = []
	while agents.any(func(agent): return agent.get_search_count() == 0) and per_tick.size() < 200:
		await ticks()
		per_tick.append(Performance.get_custom_monitor("Prowl/searches"))
	check(per_tick.max() <= 100 and per_tick.size() < 200, per_tick)


func test_two_crowds_pass_through_one_gap():
	flat(30)
	block(Vector3(-30, 0, -0.5), Vector3(-2, 3, 0.5))
	block(Vector3(2, 0, -0.5), Vector3(30, 3, 0.5))
	await bake()
	var agents = []
	for index in 100:
		var side = 1 if index < 50 else -1
		var place = Vector3(index % 10 * 1.5 - 6.75, 0, side * (6 + index % 50 / 10 * 1.5))
		agents.append(
			pursuer(
				place,
				{target_position = Vector3(place.x * 1.5, 0, -side * (34 - absf(place.z) * 1.4))}
			)
		)
		agents[-1].get_parent().collision_mask = 3
	var is_behind = func(agent): return place_of(agent).z * signf(agent.target_position.z) < 8
	print({crowd_seconds = await play(func(): return not agents.any(is_behind), 90)})
	same(agents.filter(is_behind).map(place_of), [])


func test_it_backs_out_of_a_pocket_of_standing_agents():
	flat(30)
	await bake()
	for place in [[-2, 3], [-2, 2], [-2, 1], [-1, 0], [0, 0], [1, 0], [2, 1], [2, 2], [2, 3]]:
		pursuer(Vector3(place[0], 0, place[1]) * 1.1)
	var agent = pursuer(Vector3(0.2, 0, 8), {target_position = Vector3(0, 0, -12)})
	agent.get_parent().collision_mask = 3
	await arrives(agent, 40)


func test_two_flankers_pass_a_building_on_opposite_sides():
	flat(30)
	block(Vector3(-3, 0, -4), Vector3(9, 4, 4))
	await bake()
	var target = character(0, 14)
	var extremes = [0.0, 0.0]
	var agents = [-1, 1].map(
		func(side): return pursuer(at(side, -14), {target_position = at(side * 9, -20)})
	)
	var flanks = [0, 1].map(
		func(index):
			return add(
				FlankTactic.new(),
				agents[index].get_parent(),
				{target = target, flank_side = index - 1}
			)
	)
	var both_there = func():
		for index in 2:
			extremes[index] = (
				place_of(agents[index]).x
				if absf(place_of(agents[index]).z) < 1
				else extremes[index]
			)
		return flanks.all(func(flank): return flank.is_target_reached())
	check(await play(both_there, 20) < 20)
	check(extremes[0] < -3 and extremes[1] > 9, extremes)
	check(not PursuitAgent.STUCK in heard(agents[0]) + heard(agents[1]))
	flanks[0].stop()
	await arrives(agents[0])
	near(place_of(agents[0]), at(-9, -20), 1.05)


func test_a_handler_sees_all_agents_moved_and_may_redirect_or_free_the_others():
	flat()
	await bake()
	var agents = [-6, 0, 6].map(func(x): return pursuer(at(x, 0), {target_position = at(x, 5)}))
	var arrivals = agents.map(func(agent): return record(agent.target_reached))
	var had_arrived = []
	agents[0].target_reached.connect(
		func():
			had_arrived.append_array(agents.map(func(agent): return agent.is_target_reached()))
			agents[1].target_position = at(0, -15)
			agents[2].get_parent().free()
	)
	await arrives(agents[0])
	same([had_arrived, arrivals], [[true, true, true], [[true], [], []]])
	await arrives(agents[1])
	same(arrivals[1], [true])


func test_a_profile_is_loaded_copied_and_changed_on_other_threads_while_in_use():
	flat()
	terrain(Vector3.ZERO, Vector3(8, 4, 8), {kind = &"mud"})
	await bake()
	var profile = PursuitProfile.new()
	profile.travel_costs = {mud = INF}
	var path = OS.get_user_data_dir().path_join("profile_%d.tres" % OS.get_process_id())
	ResourceSaver.save(profile, path)
	var cost = map.find_path(at(0, 10), at(0, -10), profile).cost
	var make = func():
		var made = []
		for index in 100:
			profile.allowed_links = index % 32
			made += [profile.duplicate(true), ResourceLoader.load(path, "", 0)]
		return made
	var threads = [Thread.new(), Thread.new()]
	for thread in threads:
		thread.start(make)
	var costs = {}
	while threads.any(func(thread): return thread.is_alive()):
		costs[map.find_path(at(0, 10), at(0, -10), profile).cost] = true
	for copy in threads[0].wait_to_finish() + threads[1].wait_to_finish():
		costs[map.find_path(at(0, 10), at(0, -10), copy).cost] = true
	DirAccess.remove_absolute(path)
	same(costs.keys(), [cost])
	check(cost > 21, cost)
