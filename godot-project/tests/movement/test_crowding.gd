extends "indoors.gd"
## Agents among each other and among obstacles.


func variants():
	return ["", "plane"]


func test_two_files_take_turns_on_a_catwalk():
	slab(Vector3(-6, -1, -0.7), Vector3(6, 0, 0.7))
	for x in [-11, 11]:
		slab(Vector3(x - 5, -1, -5), Vector3(x + 5, 0, 5))
	await start()
	var agents = []
	for side in [-1, 1]:
		for z in [-3, -1, 1, 3]:
			agents.append(walker(at(side * 9, z), {target_position = at(-side * 14, z)}))
	print({catwalk_seconds = await all_arrive(agents, 40)})


func test_plain_nodes_are_never_pressed_or_shoved_off_the_mesh():
	flat()
	partition([0], 2.0)
	await start()
	var agents = range(60).map(
		func(i): return ghost(at(i % 10 - 5, 3 + i / 10), {target_position = at(0, -3)})
	)
	var furthest = 0.0
	for sample in 120:
		await ticks(5)
		agents[sample % 60].add_impulse(Vector3(3, 0, 5))
		for place in agents.map(place_of):
			furthest = maxf(furthest, map.get_closest_point(place).distance_to(place))
	near(furthest, 0.0, 0.1, "the furthest from the mesh")


func test_twelve_pursuers_round_a_still_player_come_to_rest():
	flat()
	await start()
	var player = character(0, 0)
	var agents = range(12).map(
		func(i): return walker(at(i % 4 * 1.5 - 2, 6 + i / 4 * 1.5), {target = player})
	)
	await seconds(30)
	var places = agents.map(place_of)
	for sample in 10:
		await seconds(0.5)
		for index in 12:
			near(place_of(agents[index]), places[index], 0.01)
	for agent in agents:
		check(agent.get_status() in [PursuitAgent.ARRIVED, PursuitAgent.BLOCKED], place_of(agent))


func test_agents_of_two_maps_keep_apart():
	flat()
	var big_map = add(PursuitMap.new(), self, {agent_radius = 1.2, agent_height = 3.5})
	await start()
	var big = ghost(at(-8, 0), {map = big_map, target_position = at(9, 0)})
	var small = ghost(at(8, 0), {map = map, target_position = at(-9, 0)})
	var gaps = []
	while gaps.size() < 600:
		await ticks()
		gaps.append(place_of(big).distance_to(place_of(small)))
	check(gaps.min() >= 1.6 and big.is_target_reached() and small.is_target_reached(), gaps.min())


func test_an_idle_agent_falls_and_steps_aside_and_back():
	flat()
	partition([0])
	await start()
	var idler = walker(Vector3(0, 1, 0), {idle_physics = true})
	await seconds(1)
	near(place_of(idler), Vector3.ZERO, 0.01)
	await all_arrive([walker(at(0, 6), {target_position = at(0, -6)})], 8)
	await seconds(3)
	near(place_of(idler), Vector3.ZERO, 0.05)
	near(idler.get_facing(), Vector3.FORWARD, 0.01)
	same(heard(idler, "status_changed"), [])


func test_a_still_obstacle_is_planned_round_without_a_bake():
	flat()
	partition([0, 10], 2.0)
	await start()
	var baked = map.get_statistics().tiles_baked
	var changes = record(map.tiles_changed)
	var crate = add(PursuitObstacle.new(), self, {radius = 0.8})
	var length = func(): return map.find_path(at(0, 5), at(0, -5)).length
	await seconds(0.4)
	near(length.call(), 10.0, 0.01)
	await seconds(0.2)
	check(length.call() > 20)
	await all_arrive([walker(at(0, 5), {target = crate})], 2)
	crate.position.x = 10
	await ticks(3)
	near(length.call(), 10.0, 0.01)
	same([map.get_statistics().tiles_baked, changes], [baked, []])


func test_obstacles_that_move_or_do_not_carve_are_avoided():
	flat()
	await start()
	for speed in [0.0, 2.0]:
		var car = add(PursuitObstacle.new(), self, {radius = 1.5, carve = false})
		var agent = ghost(at(0, 9), {target_position = at(0, -9)})
		var gaps = []
		while gaps.size() < 600 and not agent.is_target_reached():
			await ticks()
			car.position.z -= speed / 60
			gaps.append(place_of(agent).distance_to(car.position))
		check(
			gaps.min() >= 1.85 and agent.is_target_reached(), [speed, gaps.min(), place_of(agent)]
		)
		car.free()
		agent.get_parent().free()
