extends "indoors.gd"
## The home that an agent takes where it spawns.


func test_an_agent_that_spawns_in_mid_air_has_its_home_on_the_floor():
	flat()
	await start()
	for height in [1.5, 3.0, 12.0]:
		var agent = walker(Vector3(0, height, 0), {target_position = Vector3(8, 0, 0)})
		var returns = record(agent.home_reached)
		await all_arrive([agent], 10)
		near(agent.home_position, Vector3.ZERO, 0.05)
		agent.return_home()
		await until(func(): return returns, 10, "its return")
		agent.get_parent().free()


func test_a_home_that_the_game_has_set_in_mid_air_keeps_its_value_and_is_reached():
	flat()
	await start()
	var agent = walker(Vector3.ZERO, {home_position = Vector3(2, 5, 0)})
	await ticks(10)
	var returns = record(agent.home_reached)
	agent.return_home()
	await until(func(): return returns, 10, "its return")
	same(agent.home_position, Vector3(2, 5, 0))
	agent.home_position = Vector3(-6, 12, 0)
	var failures = record(agent.target_unreachable)
	agent.return_home()
	await until(func(): return len(returns) == 2, 10, "its second return")
	near(agent.get_parent().position, Vector3(-6, 0, 0), 1.1)
	same(failures, [])


func test_an_agent_on_its_way_home_follows_a_new_home():
	flat()
	await start()
	var agent = walker(Vector3.ZERO, {home_position = Vector3(8, 0, 0)})
	var returns = record(agent.home_reached)
	agent.return_home()
	await ticks(20)
	agent.home_position = Vector3(-8, 0, 0)
	await until(func(): return returns, 10, "its return")
	near(agent.get_parent().position, Vector3(-8, 0, 0), 1.1)
