extends "indoors.gd"


func variants():
	return ["", "plane"]


func tests_only_in_3d():
	return ["open_leaf", "blocks_sight"]


func _house(properties = {}):
	flat()
	partition([0])
	var door = add(DOOR.instantiate(), self, properties.merged({name = "Door"}))
	await start()
	return door


func test_an_agent_opens_waits_passes_and_shuts_it_with_no_bake():
	var door = await _house()
	var baked = map.get_statistics().tiles_baked
	var told = []
	door.opened.connect(func(): told.append("opened"))
	door.closed.connect(func(): told.append("closed"))
	near(
		map.find_path(at(0, 5), at(0, -5)).cost,
		10 + 0.5 * (150.0 / 32 if is_plane else SPEED),
		0.01
	)
	var agent = walker(at(0, 5), {target_position = at(0, -5)})
	await until(func(): return door.open)
	await ticks(5)
	same([agent.get_status(), agent.get_current_link()], [PursuitAgent.QUEUED, door])
	await all_arrive([agent], 3)
	same([told, map.get_statistics().tiles_baked], [["opened", "closed"], baked])


func test_the_open_leaf_is_walked_round():
	await _house()
	for trip in [[at(0, -4), at(-5, 0.7)], [at(-5, 0.7), at(0, -4)]]:
		var agent = walker(trip[0], {target_position = trip[1]})
		await all_arrive([agent], 6)
		check(not PursuitAgent.STUCK in heard(agent))
		agent.get_parent().free()


func test_a_lock_needs_its_key_and_changes_count_at_once():
	var door = await _house({locked = true, key = &"red"})
	var clumsy = PursuitProfile.new()
	clumsy.opens_doors = false
	var status_for = func(profile): return map.find_path(at(0, 5), at(0, -5), profile).status
	same([null, keyed(["blue"]), keyed([&"red"])].map(status_for), [2, 2, PursuitPath.COMPLETE])
	var agent = ghost(at(0, 5), {target_position = at(0, -0.4), profile = keyed([])})
	await seconds(4)
	same(
		[agent.get_status(), door.open, place_of(agent).z < -0.4],
		[PursuitAgent.UNREACHABLE, false, true]
	)
	agent.target_position = at(0, -5)
	agent.profile.keys.append(&"red")
	await all_arrive([agent], 4)
	door.locked = false
	await ticks()
	same([null, clumsy].map(status_for), [PursuitPath.COMPLETE, PursuitPath.UNREACHABLE])
	agent.profile = null
	agent.target_position = at(0, 5)
	await seconds(0.3)
	door.locked = true
	await ticks(2)
	same(agent.get_status(), PursuitAgent.UNREACHABLE)


func test_without_auto_open_it_asks_once_and_is_blocked_until_the_game_opens():
	var door = await _house({auto_open = false})
	var asked = record(door.open_requested)
	var agent = ghost(at(0, 3), {target_position = at(0, -1), stop_distance = 3.0})
	await seconds(8)
	same([asked, agent.get_status()], [[agent], PursuitAgent.BLOCKED])
	door.open = true
	await all_arrive([agent], 1)


## Each round goes differently, and in some, two agents of one crowd reach the doorway abreast.
func test_two_crowds_take_turns_in_it():
	await _house()
	for round in size_for(4, 50):
		var agents = []
		for index in 12:
			var place = at(index / 2 * 1.5 - 4, 4 if index % 2 else -4)
			agents.append(walker(place, {target_position = -place * 2}))
		print({door_seconds = await all_arrive(agents, 25)})
		agents.map(func(agent): Twin.to_2d(agent).get_parent().free())
		await ticks(round + 1)


func test_a_narrow_one_works_at_any_angle():
	var frame = add(Node3D.new())
	slab(Vector3(-9, -1, -9), Vector3(9, 0, 9), frame)
	partition([0], 1.0, frame)
	var door = add(PursuitDoor.new(), frame, {size = Vector3(1, 2, 0.2)})
	await start()
	for trial in size_for(12, 100):
		frame.transform = Transform3D(Basis(Vector3.UP, trial * 0.37), Vector3(trial * 0.013, 0, 0))
		await ticks(3)
		await until(func(): return not map.is_baking())
		for is_locked in [true, false]:
			door.locked = is_locked
			await ticks()
			var path = map.find_path(frame.transform * at(2, 3), frame.transform * at(-1, -3))
			same(path.status, PursuitPath.UNREACHABLE if is_locked else PursuitPath.COMPLETE, trial)


func test_shut_it_damps_noise_and_blocks_sight():
	var door = await _house({sound_damping = 0.4})
	var ear = add(HearingDetector.new(), self, {position = at(0, 2, 1)})
	var eye = guard({detection_range = 9.0})
	eye.get_parent().position = at(0, -3)
	var thief = player(0, 3)
	var levels = []
	ear.noise_heard.connect(func(_place, loudness, _source, _tag): levels.append(loudness))
	for is_open in [false, true]:
		door.open = is_open
		await seconds(0.6)
		ProwlServer.make_noise_at(ear, at(0, -2, 1), 20.0)
		await sees(eye, [thief] if is_open else [])
	near(Vector2(levels[0], levels[1]), Vector2(0.5, 0.8), 0.01)


func test_two_pass_it_in_a_corridor_that_has_room_for_one():
	flat()
	for x in [-20, 0.7]:
		slab(Vector3(x, 0, -5), Vector3(x + 19.3, 3, 5))
	add(DOOR.instantiate())
	await start()
	await all_arrive(
		[8, -8].map(func(z): return walker(at(0, z), {target_position = at(2, -z)})), 30
	)


func test_a_goal_behind_the_open_leaf_is_reached():
	await _house({open = true})
	await all_arrive([walker(at(0, -4), {target_position = at(-1.3, 0.7), stop_distance = 0.3})], 5)


func test_a_long_chase_through_doors_is_never_blocked():
	slab(Vector3(-3, -1, -190), Vector3(3, 0, 5))
	for z in range(-3, -180, -3):
		for side in [-1, 1]:
			var middle = Vector3(side * 1.85, 1.5, z)
			slab(middle - Vector3(1.15, 1.5, 0.1), middle + Vector3(1.15, 1.5, 0.1))
		add(PursuitDoor.new(), self, {position = at(0, -z), open = true})
	await start()
	var quarry = add(Node3D.new(), self, {position = at(0, 10)})
	var agent = walker(at(0, 0), {target = quarry, stuck_time = 1.0})
	for tick in 45 * 60:
		quarry.position.z -= SPEED / 60
		await ticks()
	check(place_of(agent).z < -140, place_of(agent))
	same(heard(agent, "blocked"), [])
