extends "page.gd"


func test_the_sight_script_remembers_where_it_saw_the_player():
	read("migrating")
	var sentry = character(0, 0, Node.new())
	add(FovDetector.new(), sentry, {name = "FovDetector", position = Vector3.UP})
	sentry.set_script(script_called("sentry.gd"))
	await start(sentry.get_parent())
	var thief = player(0, 5)
	await until(func(): return sentry.prey == thief, 1.0)
	thief.position = at(0, -5)
	await until(func(): return sentry.prey == null, 1.0)
	same(sentry.last_seen, at(0, 5))


func test_the_steering_script_walks_round_a_wall():
	read("migrating")
	ground()
	wall(0, 4)
	var map = add(PursuitMap.new(), self, {bubble_radius = 20.0})
	var hunter = character(0, 0, Node.new())
	var agent = add(PursuitAgent.new(), hunter, {name = "PursuitAgent"})
	hunter.set_script(script_called("hunter.gd"))
	hunter.prey = player(0, 8)
	await start(hunter.get_parent())
	await until(func(): return map.get_tile_count() > 0 and not map.is_baking(), 600.0)
	await until(agent.is_target_reached, 15.0)
	check(hunter.position.z < -6.0)
