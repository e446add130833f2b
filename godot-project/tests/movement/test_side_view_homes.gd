extends "../side_view/terrace.gd"
## The home that a platformer agent takes where it spawns.


func test_an_agent_that_spawns_in_mid_air_has_its_home_on_the_floor():
	await build(["", "", "", "", "", "", "", "", "", "", "##############"])
	var agent = runner(at(2, 1))
	var returns = record(agent.home_reached)
	await goes(agent, at(9, 9))
	near(agent.home_position, at(2, 9), 1)
	agent.return_home()
	await until(func(): return returns, 10, "its return")


func test_a_home_that_the_game_has_set_in_mid_air_is_reached():
	await build(["", "", "", "", "", "", "", "", "", "", "##############"])
	var agent = runner(at(9, 9))
	var returns = record(agent.home_reached)
	agent.home_position = at(2, 1)
	agent.return_home()
	await until(func(): return returns, 10, "its return")
	same(agent.home_position, at(2, 1))
