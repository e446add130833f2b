extends "../support/views.gd"
## Steps, boxes and ramps, for bodies that are not a person's capsule.


func variants():
	return ["3D"]


func _rigid_walker(place, properties):
	var settings = properties.merged({position = place, lock_rotation = true})
	var body = add(RigidBody3D.new(), level, settings)
	add(CollisionShape3D.new(), body, {shape = CapsuleShape3D.new(), position = Vector3.UP})
	return add(PursuitAgent.new(), body)


func test_a_rigid_body_takes_the_steps_that_its_path_leads_over():
	for rise in [0.1, 0.2, 0.3]:
		new_level()
		for step in 3:
			block(step * 0.6, 20, 0, rise * (step + 1))
		var agent = _rigid_walker(at(-4), {})
		await start()
		same(await verdict_for(agent, at(6, 3 * rise), 6), PursuitAgent.ARRIVED, "at %s" % rise)


func test_a_rigid_body_without_the_engines_gravity_keeps_to_the_ground():
	for properties in [{gravity_scale = 0.0}, {custom_integrator = true}]:
		new_level()
		var ramp = block(-4, 4, -0.5, 0)
		ramp.rotation.z = 0.35
		ramp.position.y = 1.1
		block(3.8, 20, 0, 2.7)
		var agent = _rigid_walker(at(-8), properties)
		await start()
		for goal in [at(12, 2.7), at(-12)]:
			same(await verdict_for(agent, goal, 12), PursuitAgent.ARRIVED, str(properties))
			near(agent.get_parent().position.y, goal.y, 0.15, "its height with %s" % properties)


func test_a_rat_takes_ordinary_stairs():
	new_level()
	for step in 8:
		block(step * 0.28, 20, 0, 0.17 * (step + 1))
	var agent = walker(-2)
	agent.get_parent().scale *= 0.3
	await start()
	same(await verdict_for(agent, at(5, 8 * 0.17), 6), PursuitAgent.ARRIVED, agent.explain())


func test_a_guard_of_any_size_attacks_a_player_on_a_low_box_but_not_across_a_wide_one():
	for factor in [0.5, 1.0, 2.5]:
		for width in [1.0, 7.0]:
			new_level()
			block(-width / 2, width / 2, 0, 0.5, width)
			player(0).position.y = 0.5
			var body = guard(-9)
			body.scale *= factor
			var attacks = record(body.get_node("ProwlGuard").attack_started)
			await start()
			await seconds(12)
			same(attacks.size(), int(width == 1.0), "attacks at %s over %s m" % [factor, width])
			if attacks:
				same(body.mode, ProwlGuard.ATTACK)
				check(body.position.length() < 2.3, "it stands at %s" % body.position)


func test_a_goal_beyond_a_rim_is_not_blamed_on_the_agents_size():
	new_level()
	var agent = walker(16)
	await start()
	same(await verdict_for(agent, Vector3(22.3, 0, 6.3)), PursuitAgent.UNREACHABLE)
	contains(agent.explain(), "no ground near there")
