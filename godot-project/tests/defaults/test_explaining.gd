extends "../support/views.gd"
## What an agent says that it is doing, or that stops it.


func test_it_tells_each_stage_of_a_walk():
	new_level()
	var agent = walker(-6)
	await start()
	same(agent.explain(), "It has no goal.")
	agent.target = player(6)
	await seconds(1)
	contains(agent.explain(), "It is on its way to Test/Level/Player, with ")
	await until(agent.is_target_reached)
	await ticks()
	same(agent.explain(), "It has reached Test/Level/Player.")
	agent.enabled = false
	same(agent.explain(), "It is not enabled.")


func test_it_names_a_locked_door_and_its_key_and_its_guard_passes_that_on():
	new_level()
	if is_side:
		block(-0.5, 0.5, 2.5, 30)
	door(0, {locked = true, key = &"brass"})
	var body = guard(-4, {route = [at(5)]})
	var agent = walker(-12)
	await start()
	same(await verdict_for(agent, at(5)), PursuitAgent.UNREACHABLE)
	await seconds(1)
	var cause = "Level/Door is locked, and it has no key 'brass'"
	contains(agent.explain(), cause)
	contains(body.get_node("ProwlGuard").explain(), cause)


func test_it_names_a_wall_that_has_no_way_round():
	new_level()
	block(0, 1, 0, 30, 9).name = "Wall"
	var agent = walker(-6)
	await start()
	same(await verdict_for(agent, at(6)), PursuitAgent.UNREACHABLE)
	contains(agent.explain(), "Level/Wall is in between")
