extends "terrace.gd"
## Doors, placed links and moving platforms in a side view.

const DOOR := preload("res://addons/prowl/scenes/door_2d.tscn")


func _platform(stops, is_one_way = false):
	var body = slab("AnimatableBody2D", Vector2(92, 12), stops[0], is_one_way)
	var markers = stops.map(func(place): return add(Marker2D.new(), level, {position = place}))
	var platform = add(PursuitPlatform2D.new(), body)
	platform.stops.assign(markers)
	return platform


func _tween(body):
	return body.create_tween().set_process_mode(Tween.TWEEN_PROCESS_PHYSICS)


func test_it_opens_a_door_that_its_keys_fit():
	lay(["############", "#          #", "#          #", "############"])
	var settings = {position = Vector2(190, 64), rotation = PI / 2, size = Vector2(64, 10)}
	var door = add(DOOR.instantiate(), level, settings.merged({locked = true, key = &"red"}))
	await settle()
	same(door.get_setup_warnings(), PackedStringArray())
	var agent = runner(at(1, 2))
	await is_refused(agent, at(10, 2))
	await seconds(2)
	check(not door.open and feet_of(agent).x < 175)
	var events = [record(door.opened), record(door.closed), record(agent.status_changed)]
	agent.profile = PursuitProfile.new()
	agent.profile.keys = [&"red"]
	await until(func(): return agent.get_status() == PlatformerAgent2D.ARRIVED)
	near(feet_of(agent), at(10, 2), 6)
	same([events[0].size(), events[1].size()], [1, 1], "its swings")
	check(PlatformerAgent2D.QUEUED in events[2])


func test_a_placed_link_is_crossed_by_one_at_a_time():
	lay(["", "", "####" + " ".repeat(12) + "####"])
	var settings = {start_position = at(3, 1), end_position = at(16, 1), capacity = 1}
	var link = add(PursuitLink2D.new(), level, settings)
	await settle()
	var agents = [runner(at(1, 1)), runner(at(1, 1))]
	for agent in agents:
		agent.target_position = at(18, 1)
		var carry = func(_kind, _from, to):
			await seconds(1)
			agent.get_parent().position = to
			agent.finish_link()
		if not agent.move_parent:
			agent.link_entered.connect(carry)
	var most = 0
	for tick in 600:
		await ticks()
		var crossing = agents.filter(
			func(agent): return agent.get_status() == PlatformerAgent2D.ON_LINK
		)
		most = maxi(most, crossing.size())
	same(most, 1)
	same(
		agents.map(func(agent): return agent.get_status()),
		[PlatformerAgent2D.ARRIVED, PlatformerAgent2D.ARRIVED]
	)
	link.enabled = false
	await is_refused(agents[0], at(1, 1))


func test_it_calls_a_lift_and_rides_it_both_ways():
	var rows = ["", "", "       #####"] + range(9).map(func(_y): return "") + ["####", "#######"]
	lay(rows, {max_fall_height = 110})
	var lift = _platform([Vector2(176, 64), Vector2(176, 384)])
	var travel = func(stop):
		_tween(lift.get_parent()).tween_property(
			lift.get_parent(), "position", lift.stops[stop].position, 2.5
		)
	lift.stop_requested.connect(travel)
	var requests = record(lift.stop_requested)
	await settle()
	var baked = map.get_statistics()
	var agent = runner(at(0, 11))
	await goes(agent, at(10, 1))
	await goes(agent, at(0, 11))
	same(requests, [1, 0, 1])
	same(map.get_statistics(), baked, "the work of baking")


func test_it_jumps_on_and_off_a_platform_that_never_pauses():
	for is_one_way in [false, true]:
		lay(["", "", "", "", "####" + " ".repeat(20) + "####"])
		var ends = [Vector2(240, 112), Vector2(656, 112)]
		var body = _platform(ends, is_one_way).get_parent()
		var tween = _tween(body).set_loops()
		for end in [1, 0]:
			tween.tween_property(body, "position", ends[end], 4.0)
		await settle()
		var agent = runner(at(0, 3))
		same(await goes(agent, at(26, 3), 25), [PursuitPath2D.JUMP, PursuitPath2D.JUMP])
		await goes(agent, at(0, 3), 25)
		agent.target = add(Marker2D.new(), body)
		await until(func(): return agent.get_status() == PlatformerAgent2D.ARRIVED, 20)
		await seconds(9)
		near(feet_of(agent), body.position, 12, "its place on the deck")


func test_what_leads_nowhere_is_named():
	lay(["", "", "########"])
	add(PlatformerLadder2D.new(), level, {name = "Rope", position = at(3, 1)})
	add(PursuitLink2D.new(), level, {name = "Wire", end_position = Vector2(900, 0)})
	expect_message("Rope: it joins no two floors")
	expect_message("Wire: it leads nowhere")
	await settle()


func test_it_times_its_jumps_for_fast_and_eased_platforms():
	for run in [[2.0, Tween.TRANS_LINEAR], [1.6, Tween.TRANS_LINEAR], [2.5, Tween.TRANS_SINE]]:
		lay(["", "", "", "", "####" + " ".repeat(20) + "####"])
		var ends = [Vector2(230, 128), Vector2(666, 128)]
		var body = _platform(ends).get_parent()
		var tween = _tween(body).set_loops().set_trans(run[1])
		for end in [1, 0]:
			tween.tween_property(body, "position", ends[end], run[0])
		await settle()
		var agent = runner(at(0, 3))
		for place in [at(26, 3), at(0, 3)]:
			same(await goes(agent, place), [PursuitPath2D.JUMP, PursuitPath2D.JUMP], str(run))


func test_it_gets_off_a_lift_that_turns_round_at_the_first_pass():
	var rows = ["", "", "       #####"] + range(9).map(func(_y): return "") + ["####"]
	lay(rows, {max_fall_height = 110})
	var ends = [Vector2(176, 64), Vector2(176, 384)]
	var body = _platform(ends).get_parent()
	var tween = _tween(body).set_loops()
	for end in [1, 0]:
		tween.tween_property(body, "position", ends[end], 2.4)
	await seconds(3)
	var agent = runner(at(10, 1))
	await goes(agent, at(0, 11), 7)
	await goes(agent, at(10, 1), 9)


func test_it_boards_a_fast_lift_that_turns_round_over_a_pit():
	var rows = ["", "", "       #####"] + range(9).map(func(_y): return "") + ["####"]
	for is_one_way in [false, true]:
		lay(rows, {max_fall_height = 110})
		var ends = [Vector2(176, 384), Vector2(176, 64)]
		var body = _platform(ends, is_one_way).get_parent()
		var tween = _tween(body).set_loops()
		for end in [1, 0]:
			tween.tween_property(body, "position", ends[end], 1.6)
		await settle()
		await goes(runner(at(0, 11)), at(10, 1))


func test_a_door_on_a_brink_and_a_hatch_stay_open_until_it_is_through():
	lay(["##########"] + range(4).map(func(_y): return "#        #") + ["#    #####", "#    #####"])
	for x in 10:
		paint(x, 7, "#")
	var settings = {position = Vector2(166, 96), rotation = PI / 2, size = Vector2(128, 10)}
	var door = add(DOOR.instantiate(), level, settings)
	await settle()
	var agent = runner(at(1, 6))
	await goes(agent, at(8, 4))
	await goes(agent, at(1, 6))
	await seconds(1)
	check(not door.open)

	lay(["", "", "####  ####"] + range(6).map(func(_y): return "") + ["##########"])
	add(PlatformerLadder2D.new(), level, {position = Vector2(160, 288), length = 224})
	add(DOOR.instantiate(), level, {position = Vector2(160, 68), size = Vector2(64, 10)})
	map.max_fall_height = 110
	await settle()
	agent = runner(at(1, 8))
	await goes(agent, at(8, 1))
	await goes(agent, at(1, 8))


func test_a_door_is_not_shut_on_an_agent_that_has_stopped_in_it():
	lay(["############", "#          #", "#          #", "############"])
	var settings = {position = Vector2(190, 64), rotation = PI / 2, size = Vector2(64, 10)}
	var door = add(DOOR.instantiate(), level, settings)
	await settle()
	var agent = runner(at(1, 2))
	agent.target_position = at(10, 2)
	await until(func(): return feet_of(agent).x > 186)
	agent.enabled = false
	await seconds(3)
	check(door.open)
	agent.enabled = true
	await until(func(): return not door.open)
