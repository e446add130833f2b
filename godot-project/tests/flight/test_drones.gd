extends "air.gd"
## The ready drone, and fliers in generated houses and in swarms.

const Plan := preload("../support/levels/plan.gd")
const Builder := preload("../support/levels/builder.gd")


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


func test_two_swarms_pass_each_other_through_one_window():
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


func test_fliers_of_three_sizes_get_into_every_room_of_a_house():
	for level_seed in size_for(5, 100):
		var plan = Plan.new(level_seed)
		new_level()
		level.get_child(0).free()
		var site = add(Builder.new(plan, Builder.WAYS[level_seed % 5]), level)
		var agents = []
		for radius in [0.12, 0.18, 0.25]:
			var place = plan.start + at(agents.size(), 3)
			agents.append(flier(place, radius, {move_speed = 8, avoidance_enabled = false}))
		await start()
		# The map has got ready although the cart never stops. Its rebakes would only slow the rest.
		site.cart.free()
		# Any flier of these sizes fits where a walker does.
		for spot in plan.spots.filter(func(spot): return spot.is_reachable):
			for agent in agents:
				agent.target_position = spot.place + at(0, 1)
			var verdicts = await fly(agents, 40)
			var what = "seed %d, %s" % [level_seed, spot.name]
			same(verdicts, [PursuitAgent.ARRIVED, PursuitAgent.ARRIVED, PursuitAgent.ARRIVED], what)
