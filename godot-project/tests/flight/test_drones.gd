extends "air.gd"
## The ready drone, and fliers in swarms.


func variants():
	return ["3D"]


func _drone(place, properties = {}):
	var body = load(SCENES % "drone_3d").instantiate()
	body.rotation.y = -PI / 2
	return add(body, level, properties.merged({name = "Drone", position = at(place, 2.5)}))


func _patrolled_yard():
	new_level()
	block(-0.2, 0.2, 0, 4, 3)
	return _drone(-8, {route = PackedVector3Array([at(-8, 2.5), at(8, 5)])})


func test_a_drone_patrols_attacks_and_searches():
	var body = _patrolled_yard()
	await start()
	await until(func(): return body.position.distance_to(at(8, 5)) < 1, 30, "the far waypoint")
	await until(func(): return body.position.distance_to(at(-8, 2.5)) < 1, 30, "the near waypoint")
	var intruder = player(-3)
	await enters(body, ProwlGuard.ATTACK)
	check(body.position.distance_to(intruder.position + at(0, 1)) < 3, body.position)
	intruder.position = at(200)
	await enters(body, ProwlGuard.SEARCH)
	var start = body.position
	await until(func(): return body.position.distance_to(start) > 2, 12, "a step of the search")
	await enters(body, ProwlGuard.PATROL, 60)
	check(body.position.y > 1.5, body.position)


func test_a_drone_is_saved_and_loaded_at_any_tick():
	var build = func():
		_patrolled_yard()
		player(-2)
	build.call()
	await start()
	var modes = {}
	for round in 12:
		await ticks(47)
		var mode = level.get_node("Drone").mode
		modes[mode] = true
		await reload(build)
		same(level.get_node("Drone").mode, mode)
		await baked()
	check(ProwlGuard.ATTACK in modes, modes)


## Each round is different, because the nodes' ids decide in which ticks fliers review their paths.
func test_two_swarms_pass_each_other_through_one_window():
	for round in size_for(2, 24):
		await _cross_swarms()


func _cross_swarms():
	new_level()
	block(-0.2, 0.2, 0, 2, 12)
	block(-0.2, 0.2, 3.5, 6, 12)
	block(-14, 14, 6, 7, 12)
	block(-14, 14, -1, 0, 12)
	for side in [-1, 1]:
		block(-0.2, 0.2, 0, 6, 5).position += across(side * 3.25)
		block(-14, 14, 0, 6, 1).position += across(side * 6)
		block(side * 13.5 - 0.5, side * 13.5 + 0.5, 0, 6, 12)
	var agents = []
	for index in 100:
		var side = 1 if index < 50 else -1
		var offset = across(index % 5 * 1.5 - 3) + at(0, 1 + index / 5 % 5)
		var depth = side * (7 + index / 25 % 2 * 2)
		agents.append(flier(at(depth) + offset, 0.25, {target_position = at(-depth) + offset}))
	await start()
	var has_passed = func(agent): return agent.get_status() == PursuitAgent.ARRIVED
	await fly(agents, 60)
	await until(func(): return agents.all(has_passed), 30, "both swarms")


## A house of two rooms from 0 to 12 m, with a roof. Each way in is a gap at one end of a wall.
func _house():
	block(0, 12, 3, 3.3, 8)
	block(11.8, 12, 0, 3, 8)
	for side in [-1, 1]:
		block(0, 12, 0, 3, 0.2).position += across(side * 3.9)
		block(3 + side * 3, 3.2 + side * 3, 0, 3, 6.4).position += across(side * 0.8)


func test_a_flier_follows_a_target_that_runs_indoors():
	new_level()
	_house()
	var runner = walker(-4)
	runner.move_speed = 4
	var agent = flier(at(-10, 5), 0.25, {target = runner.get_parent()})
	runner.target_position = at(10)
	await start()
	await keep_flying([agent], 12)
	same([runner.get_status(), agent.get_status()], [PursuitAgent.ARRIVED, PursuitAgent.ARRIVED])
	near(agent.get_parent().position, at(10, 1), 2)


func test_a_drone_searches_each_room_of_a_house_and_finds_who_hides_there():
	new_level()
	_house()
	var body = _drone(-8)
	part(body, "ProwlGuard").search_time = 60
	var intruder = player(-2)
	await start()
	await enters(body, ProwlGuard.CHASE)
	intruder.position = at(-0.5) + across(3.1)
	await ticks(10)
	intruder.position = at(10) + across(3)
	await enters(body, ProwlGuard.SEARCH)
	await enters(body, ProwlGuard.ATTACK, 60)
	check(along(body) > 6 and body.position.y > 0.5 and body.position.y < 3, body.position)


func test_a_ranged_drone_shoots_from_the_air_and_never_through_a_wall():
	new_level()
	block(2, 2.4, 0, 3, 4)
	var body = _drone(-8)
	var mind = part(body, "ProwlGuard")
	mind.role = ProwlGuard.RANGED
	var intruder = player(0)
	await start()
	for place in [0, 4]:
		intruder.position = at(place)
		mind.report_hit(intruder)
		await ticks(2)
		await enters(body, ProwlGuard.ATTACK)
		await seconds(3)
		await enters(body, ProwlGuard.ATTACK)
		check(
			body.position.y > 1.5 and body.position.distance_to(intruder.position) > 3,
			body.position
		)
		var clear = [0.3, 0.9, 1.7].filter(
			func(height):
				var ray = PhysicsRayQueryParameters3D.create(
					body.position, at(place, height), 1, [body.get_rid(), intruder.get_rid()]
				)
				return body.get_world_3d().direct_space_state.intersect_ray(ray).is_empty()
		)
		check(not clear.is_empty(), body.position)


func test_a_drone_and_a_walker_catch_a_runner_who_is_a_little_slower():
	for flies in [true, false]:
		new_level(200)
		var body = _drone(-94) if flies else guard(-94)
		var runner = player(-90)
		await start()
		await enters(body, ProwlGuard.CHASE)
		var is_caught = func():
			runner.position.x += 3.0 / 60
			return along(runner) > -80 and body.mode == ProwlGuard.ATTACK
		await until(is_caught, 25, "an attack on the runner")


func test_a_ranged_drone_rises_from_behind_a_crate_to_shoot():
	new_level()
	block(-6.5, -5.5, 0, 1.2, 2).position += across(2)
	var body = _drone(-8)
	part(body, "ProwlGuard").role = ProwlGuard.RANGED
	player(0)
	await start()
	var heights = []
	for tick in 1200:
		await ticks()
		if body.mode == ProwlGuard.ATTACK:
			heights.append(body.position.y)
	heights.sort()
	check(heights.size() > 300 and heights[heights.size() / 4] > 2, heights.size())


func test_a_swarm_comes_to_rest_round_a_target_that_stands():
	new_level()
	var target = player(-10)
	var agents = range(40).map(
		func(index):
			return flier(at(5, 3 + index / 8) + across(index % 8 - 4), 0.3, {target = target})
	)
	await start()
	await seconds(15)
	var before = agents.map(func(agent): return agent.get_parent().position)
	var travelled = 0.0
	for tick in 120:
		await ticks()
		for index in agents.size():
			travelled += before[index].distance_to(agents[index].get_parent().position)
			before[index] = agents[index].get_parent().position
	near(travelled, 0, 0.5, "the metres that all have moved")
	check(before.all(func(place): return place.distance_to(at(-10, 1)) < 4), before)
	target.position = at(10)
	await until(func(): return agents.all(func(agent): return along(agent.get_parent()) > 5))


## The heights at which a flier with a `hover_height` of 2.5 passes between -10 and 10.
func _heights_on_flight(height):
	var agent = flier(at(-15, height), 0.25, {hover_height = 2.5, target_position = at(15, height)})
	var body = agent.get_parent()
	await start()
	var heights = []
	while along(body) < 10:
		await ticks()
		if along(body) > -10:
			heights.append(body.position.y)
	return heights


func test_a_hovering_flier_neither_sags_between_high_places_nor_bobs_over_crates():
	new_level()
	near((await _heights_on_flight(6)).min(), 6, 0.3)
	new_level()
	for place in range(-9, 10, 3):
		block(place, place + 1, 0, 1.5, 2)
	var heights = await _heights_on_flight(2.5)
	near(heights.max(), heights.min(), 0.3)


func test_an_idle_flier_rises_to_its_height_and_stands_on_the_floor_once_it_walks():
	new_level()
	var agent = flier(at(0, 0.3), 0.25, {hover_height = 3, idle_physics = true})
	await start()
	await seconds(3)
	near(agent.get_parent().position.y, 3, 0.3)
	agent.locomotion = PursuitAgent.WALK
	await until(agent.get_parent().is_on_floor, 4, "its landing")


func test_a_flier_waits_beside_a_shut_room_and_not_under_the_level():
	new_level()
	block(-20, 20, -1, 0, 40)
	cage(0, 1.85)
	var agent = flier(at(-8, 1), 0.25, {target_position = at(0, 0.5)})
	await start()
	await keep_flying([agent], 15)
	near(
		agent.get_parent().position,
		at(-2.4, 0.5),
		1.1,
		"its place, which is its stop distance from the wall,"
	)


func test_a_goal_under_water_cannot_be_reached_from_the_air():
	new_level()
	add(
		PursuitTerrain.new(),
		level,
		{position = at(5, 2), size = Vector3(12, 4, 12), kind = &"water"}
	)
	var agent = flier(at(-8, 5), 0.25, {target_position = at(5, 2)})
	await start()
	same(await fly([agent]), [PursuitAgent.UNREACHABLE], agent.explain())
