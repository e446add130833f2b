extends "../support/views.gd"


func variants():
	return ["side"]


func test_a_bridge_that_the_body_would_fall_through_is_no_floor():
	new_level(10)
	block(5, 15, -1, 0).collision_layer = 2
	block(15, 25, -1, 0)
	var agents = [walker(0, "Faller"), walker(2, "Crosser")]
	agents[1].get_parent().collision_mask = 3
	await start()
	await seconds(2)
	same(await verdict_for(agents[1], at(20)), PursuitAgent.ARRIVED)
	same(await verdict_for(agents[0], at(20)), PursuitAgent.UNREACHABLE)
	await seconds(4)
	check(agents[0].get_parent().is_on_floor(), "it has fallen")


func test_a_goal_that_is_given_in_mid_air_is_not_taken_for_unreachable():
	new_level()
	block(-20, -3, 0, 1)
	var agent = walker(0)
	await start()
	agent.target_position = at(-500)
	await until(func(): return agent.get_parent().position.y < -15)
	agent.target_position = at(5)
	var statuses = record(agent.status_changed)
	await until(agent.is_target_reached)
	check(not PursuitAgent.UNREACHABLE in statuses and statuses.size() > 1, str(statuses))
