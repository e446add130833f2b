extends "indoors.gd"
## Statuses, and how each move ends.


func variants():
	return ["", "plane"]


func tests_only_in_3d():
	return ["high_in_the_air", "underfoot"]


func _verdict(agent, limit = 15):
	await until(func(): return agent.get_status() >= PursuitAgent.ARRIVED, limit, "a verdict")
	return agent.get_status()


func test_a_walk_goes_through_its_statuses_and_its_distance_falls():
	flat()
	slab(Vector3(-3, 0, -1), Vector3(3, 3, 1))
	var agent = walker(at(0, -6))
	same([agent.get_status(), agent.get_remaining_distance()], [PursuitAgent.IDLE, INF])
	agent.target_position = at(0, 6)
	same([agent.get_status(), agent.get_remaining_distance()], [PursuitAgent.WAITING, INF])
	await start()
	await seconds(0.5)
	near(agent.get_remaining_distance(), agent.get_current_path().length, 0.01)
	same(await _verdict(agent), PursuitAgent.ARRIVED)
	near(agent.get_remaining_distance(), 1.0, 0.1)
	agent.stop()
	await ticks(2)
	var told = heard(agent, "status_changed")
	same(told, [PursuitAgent.WAITING, PursuitAgent.MOVING, PursuitAgent.ARRIVED, PursuitAgent.IDLE])


func test_each_of_a_run_of_near_goals_is_answered():
	flat(5)
	await start()
	for x in [0.0, 30.0]:
		var agent = walker(at(0, x / 10))
		var verdicts = []
		var walk = func():
			for step in 4:
				agent.target_position = at(x + step * 0.1, 0)
				while await agent.status_changed < PursuitAgent.ARRIVED:
					pass
				verdicts.append(agent.get_status())
		walk.call()
		await seconds(0.5)
		same(
			verdicts,
			range(4).map(
				func(_step): return PursuitAgent.UNREACHABLE if x else PursuitAgent.ARRIVED
			)
		)


func test_a_streamed_position_is_one_goal_and_a_later_one_is_another():
	flat(5)
	await start()
	for x in [0.0, 30.0]:
		var agent = walker(at(0, x / 10))
		var told = heard(agent, "target_unreachable" if x else "target_reached")
		for step in 60:
			agent.target_position = at(x + step * 0.005, 0)
			await ticks()
		await seconds(2)
		same(told.size(), 1, "for a moving goal")
		agent.target_position = at(x, 0)
		await ticks(3)
		agent.target_position = at(x + 0.1, 0)
		await seconds(1.1)
		same(told.size(), 3, "for two more")


func test_a_goal_behind_a_fence_or_high_in_the_air_is_unreachable():
	flat(10)
	slab(Vector3(-0.1, 0, -11), Vector3(0, 2.5, 11))
	slab(Vector3(0.8, 0, -11), Vector3(11, 5, 11))
	var table = slab(Vector3(-6, 0, 4), Vector3(-5.4, 0.8, 4.6))
	await start()
	for goal in [Vector3(0.31, 0, 0), Vector3(-6, 2.6, -4)]:
		var agent = walker(Vector3(-4, 0, goal.z), {target_position = goal})
		same(await _verdict(agent), PursuitAgent.UNREACHABLE, str(goal))
		await seconds(3)
		same([heard(agent, "target_reached"), heard(agent, "target_unreachable")], [[], [true]])
	same(map.find_path(at(-4, 0), Vector3(0.31, 0, 0)).status, PursuitPath.UNREACHABLE)
	for goal in [{target = table}, {target_position = Vector3(-5.7, 0.8, 4.3)}]:
		same(await _verdict(ghost(Vector3(-2, 0, 8), goal)), PursuitAgent.ARRIVED, str(goal))


func test_a_marker_on_the_floor_underfoot_is_not_touched():
	var deck = block(Vector3(-10, -1, -10), Vector3(10, 0, 10), "AnimatableBody")
	var marker = add(Marker3D.new(), deck, {position = Vector3(5, 0.5, 0)})
	await start()
	for type in [PursuitAgent, FlankTactic]:
		var mover = add(type.new(), character(-5, 0), {target = marker})
		await until(mover.is_target_reached)
		near(place_of(mover), marker.global_position, 1.05)
		mover.get_parent().free()


func test_those_who_find_no_room_rest_and_go_on_when_there_is():
	flat()
	await start()
	var thief = character(0, 0)
	var agents = range(9).map(func(i): return walker(at(-8 - i / 3, i % 3 - 1), {target = thief}))
	await seconds(20)
	var places = agents.map(place_of)
	await seconds(5)
	var blocked = agents.filter(func(agent): return agent.get_status() == PursuitAgent.BLOCKED)
	var arrived = agents.filter(func(agent): return agent.get_status() == PursuitAgent.ARRIVED)
	same(blocked.size() + arrived.size(), 9, "those with a verdict")
	check(blocked.size() >= 2 and blocked.all(func(agent): return heard(agent, "blocked")))
	for index in 9:
		near(place_of(agents[index]), places[index], 0.02)
	for agent in arrived:
		agent.get_parent().free()
	await until(func(): return blocked.any(func(agent): return agent.is_target_reached()), 3)


func test_two_flankers_after_each_other_meet():
	flat()
	await start()
	var bodies = [5, -5].map(func(z): return walker(at(0, z)).get_parent())
	var flanks = [0, 1].map(
		func(i):
			return add(FlankTactic.new(), bodies[i], {target = bodies[1 - i], stop_distance = 1.5})
	)
	await until(flanks[0].is_target_reached, 4)


func test_a_shifted_world_keeps_its_homes_its_goals_and_its_links():
	ProwlServer.deterministic = true
	var level = add(Node3D.new())
	actors.free()
	actors = add(Node3D.new(), level)
	for x in [-8, 8]:
		slab(Vector3(x - 5, -1, -5), Vector3(x + 5, 0, 5), level)
	add(PursuitLink.new(), level, {start_position = at(-4, 0), end_position = at(4, 0)})
	map = add(PursuitMap.new(), level)
	var agent = walker(at(-9, 0), {target_position = at(9, 0)})
	for x in [-6, -2, 2, 6]:
		await until(func(): return agent.get_parent().position.x > x)
		# The agent is paused for one shift on the link, and for one beyond it.
		agent.process_mode = PROCESS_MODE_DISABLED if x > 0 else PROCESS_MODE_INHERIT
		level.position += Vector3(500, 20, -300)
		await ticks(3)
		agent.process_mode = PROCESS_MODE_INHERIT
	await all_arrive([agent], 5)
	near(agent.get_parent().position, at(8, 0), 0.1)
	agent.return_home()
	await all_arrive([agent], 10)
	near(agent.get_parent().position, at(-8, 0), 0.1)
	same(heard(agent, "target_unreachable"), [])
