extends "terrace.gd"
## Ladders, and targets that are not standing on a floor or that several agents share.


func _tower():
	lay(["", "", "####=####"] + range(11).map(func(_y): return "") + ["#########"])
	map.max_fall_height = 110
	add(PlatformerLadder2D.new(), level, {position = at(4, 13), length = 384})
	await settle()


func test_it_climbs_to_a_target_on_a_ladder_from_either_end():
	await _tower()
	var quarry = add(Marker2D.new(), level)
	for start in [at(0, 13), at(0, 1)]:
		var agent = runner(start, {target = quarry, stop_distance = 20})
		for height in [200, 110, 380]:
			quarry.position = Vector2(144, height)
			await ticks(4)
			await until(agent.is_target_reached)
			await seconds(3)
			near(feet_of(agent), quarry.position, 22)
			same(agent.get_status(), PlatformerAgent2D.ARRIVED)
		agent.get_parent().free()


func test_it_stops_and_turns_round_on_a_ladder():
	await _tower()
	var agent = runner(at(2, 13), {target_position = at(0, 1)})
	await until(func(): return feet_of(agent).y < 380)
	agent.stop()
	await seconds(1)
	near(feet_of(agent).y, 378, 6)
	await goes(agent, at(7, 13), 2.5)


func test_ladders_on_a_wall_through_a_platform_and_over_the_ground():
	var tower = ["", "", "   ####==###"] + range(8).map(func(_y): return "   ###")
	await build(tower + ["############"], {max_fall_height = 110})
	# The middle of the first is in the wall, and the last has to be jumped for.
	for place in [[Vector2(90, 352), 288], [Vector2(256, 352), 288], [Vector2(256, 260), 196]]:
		var ladder = add(PlatformerLadder2D.new(), level, {position = place[0], length = place[1]})
		var foot = at(0 if place[0].x < 100 else 10, 10)
		var agent = runner(foot)
		await settle()
		same(await goes(agent, at(5, 1)), [PursuitPath2D.LADDER], "up %s" % [place])
		same(await goes(agent, foot), [PursuitPath2D.LADDER], "down %s" % [place])
		ladder.free()
		await is_refused(agent, at(5, 1))
		agent.get_parent().free()


func test_agents_round_one_target_do_not_stand_in_one_spot():
	await build(["", "", "############"])
	var settings = {target = character(at(10, 1)), stop_distance = 40}
	var agents = range(3).map(func(_index): return runner(at(0, 1), settings))
	await seconds(4)
	var places = agents.map(func(agent): return feet_of(agent).x)
	places.sort()
	check(places[1] - places[0] > 8 and places[2] - places[1] > 8, str(places))
	check(agents.all(func(agent): return agent.is_target_reached()))


func test_a_target_that_steers_about_in_a_hop_does_not_send_it_away():
	await build(["", "", "", "", "", "#".repeat(20)])
	var quarry = character(at(10, 4))
	var agent = runner(at(8, 4), {target = quarry, stop_distance = 32})
	await until(agent.is_target_reached)
	var start = feet_of(agent).x
	quarry.velocity.y = -450
	for tick in 54:
		quarry.velocity += Vector2(0, 980 / 60.0)
		quarry.velocity.x = -200 if tick < 12 else 200 if tick < 24 else 0
		quarry.move_and_slide()
		await ticks()
		check(feet_of(agent).x > start - 1, "it has backed off")


func test_it_follows_a_target_in_the_air_to_where_that_will_land():
	await build(["", "", "", "", "##############     #####", "", "", "########################"])
	var quarry = character(at(13, 3))
	var agent = runner(at(0, 3), {target = quarry})
	await ticks(5)
	quarry.velocity = Vector2(200, -450)
	for tick in 20:
		quarry.velocity.y += 980 / 60.0
		quarry.move_and_slide()
		await ticks()
	check(quarry.position.x < 18 * cell, "it is over the gap")
	near(agent.get_current_path().points[-1], at(19, 3), 24)
