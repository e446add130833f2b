extends "../support/views.gd"
## Bodies that stand in the way, and have no node of Prowl's.


## A doorway that a crate of 1 m shuts.
func _doorway():
	if is_side:
		block(-0.5, 12.0, 1.7, 30.0)
	else:
		wall_with_gap(-0.25, 1.3)


func test_a_frozen_crate_in_the_open_is_passed_without_a_stop():
	new_level()
	crate(0, 1.0, {freeze = true})
	var agent = walker(-6)
	await start()
	agent.target_position = at(6)
	var pace = 200.0 if is_side else agent.move_speed
	await until(agent.is_target_reached, 1.0 + 12 * metre / pace)


func test_a_loose_crate_is_pushed_out_of_the_only_way():
	new_level()
	_doorway()
	var box = crate(0, 1.0, {mass = 20.0})
	var agent = walker(-6)
	await start()
	same(await verdict_for(agent, at(6)), PursuitAgent.ARRIVED, agent.explain())
	check(along(box) > 0.5, "the crate has not moved")


func test_a_crate_that_does_not_give_is_named_and_the_agent_goes_on_when_it_has_gone():
	new_level()
	_doorway()
	var box = crate(0, 1.0, {freeze = true})
	var agent = walker(-6)
	await start()
	check(await verdict_for(agent, at(6)) > PursuitAgent.ARRIVED, agent.explain())
	contains(agent.explain(), "Level/Crate")
	box.free()
	await until(agent.is_target_reached, 15)


func test_a_crate_on_another_layer_is_walked_through():
	new_level()
	_doorway()
	crate(0, 1.0, {freeze = true, collision_layer = 2})
	var agent = walker(-6)
	await start()
	same(await verdict_for(agent, at(6), 5), PursuitAgent.ARRIVED)


func test_a_guard_that_is_down_blocks_no_doorway():
	new_level()
	_doorway()
	var fallen = guard(0)
	var agent = walker(-6)
	await start()
	fallen.get_node("ProwlGuard").knock_out()
	same(await verdict_for(agent, at(6), 6), PursuitAgent.ARRIVED)
	near(along(fallen), 0.0, 0.01, "the guard")


func test_a_guard_walks_straight_at_a_player_that_it_cannot_see_and_notices_the_bump():
	new_level()
	var body = guard(-6, {route = [at(-6), at(8)]})
	part(body, "FovDetector").min_visibility = 1.0
	part(body, "FovDetector").near_range = 0.0
	var intruder = player(0)
	intruder.get_node("PerceptionTarget").visibility = 0.01
	await start()
	await until(func(): return along(body) > -1.3)
	same(body.mode, ProwlGuard.PATROL)
	near(body.position, at(along(body)), 0.05 * metre, "its place across the line")
	await until(func(): return body.mode != ProwlGuard.PATROL, 2, "its notice")


func test_two_agents_on_one_layer_get_past_each_other():
	new_level()
	var agents = [walker(-6, "Left"), walker(6, "Right")]
	await start()
	agents[0].target_position = at(8)
	agents[1].target_position = at(-8)
	await until(func(): return agents.all(func(agent): return agent.is_target_reached()), 7)


func test_a_solid_hitbox_on_its_own_layer_does_not_hold_its_carrier():
	for kind in ["StaticBody", "AnimatableBody"]:
		new_level()
		var agent = walker(-6)
		var hitbox = block(-0.4, 0.4, 0.4, 1.2, 0.8, kind)
		if kind == "AnimatableBody":
			hitbox.sync_to_physics = false
		hitbox.reparent(agent.get_parent(), false)
		await start()
		same(await verdict_for(agent, at(6), 5), PursuitAgent.ARRIVED, kind)
		near(agent.get_parent().position, at(5), 0.3 * metre, kind)
