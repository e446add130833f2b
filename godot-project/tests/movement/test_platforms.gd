extends "indoors.gd"


class Deck:
	extends AnimatableBody3D
	var pose_at: Callable
	var time := 0.0

	func _physics_process(delta):
		time += delta
		transform = pose_at.call(time)


class Rider:
	extends CharacterBody3D

	func _physics_process(delta):
		velocity.y -= 9.8 * delta
		move_and_slide()


func _deck(size, pose_at, properties = {}):
	var deck = Deck.new()
	add(
		CollisionShape3D.new(),
		deck,
		{shape = box(size.x, size.y, 0.4), position = Vector3.DOWN * 0.2}
	)
	add(PursuitPlatform.new(), deck, properties)
	return add(deck, self, {pose_at = pose_at, transform = pose_at.call(0.0)})


func test_a_lift_is_called_boarded_ridden_and_left():
	var lift = tower()
	var platform = lift.get_node("Car/PursuitPlatform")
	var requests = record(platform.stop_requested)
	await start()
	var path = map.find_path(Vector3(9, 3, 0), Vector3(9, 0, 0))
	check(path.status == PursuitPath.COMPLETE and PursuitPath.PLATFORM in path.link_kinds)
	for is_body in [true, false]:
		var goal = {target_position = Vector3(9, 0, 3 if is_body else -3)}
		var agent = walker(Vector3(9, 3, 0), goal) if is_body else ghost(Vector3(9, 3, 0), goal)
		var told = record(agent.status_changed)
		await until(func(): return agent.get_status() == PursuitAgent.ON_LINK)
		same(agent.get_current_link(), platform)
		await all_arrive([agent], 8)
		same([requests, told], [[1, 0], [2, 3, 2, 4, 2, PursuitAgent.ARRIVED]])
		near(place_of(agent).y, 0.0, 0.06)
		requests.clear()


func test_a_crowd_queues_for_a_lift_both_ways():
	var lift = tower()
	lift.get_node("Car/PursuitPlatform").capacity = 3
	await start()
	var agents = []
	for index in 10:
		var place = Vector3(9, index % 2 * 3, index - 4.5)
		agents.append(walker(place, {target_position = Vector3(12, 3 - place.y, place.z)}))
	var aboard = []
	var is_over = func():
		aboard.append(agents.filter(func(agent): return place_of(agent).x < 1.2).size())
		return agents.all(func(agent): return agent.is_target_reached())
	print({lift_seconds = await until(is_over, 60)})
	same(aboard.max(), 3)


func test_nobody_walks_under_a_lift_and_an_idler_rides_it():
	flat()
	slab(Vector3(1.5, 2.8, -2), Vector3(6, 3, 2))
	var lift = add(LIFT.instantiate())
	await start()
	var idler = walker(Vector3(0, 0.05, 0), {idle_physics = true})
	await ticks(10)
	lift.call_to(1)
	await seconds(2)
	near(place_of(idler), Vector3(0, 3, 0), 0.05)
	near(idler.home_position, Vector3(0, 3.05, 0), 0.05)
	var way_round = map.find_path(at(0, 6), at(0, -6))
	check(way_round.length > 12.4, [way_round.points, way_round.link_kinds])
	await all_arrive([walker(at(-8, 0), {target = idler.get_parent()})], 14)


func test_a_rider_is_chased_on_a_moving_turning_deck():
	var pose_at = func(time): return Transform3D(Basis(Vector3.UP, time * 0.3), at(time * 3, 0))
	var deck = _deck(Vector2(16, 8), pose_at)
	add(CollisionShape3D.new(), deck, {shape = box(1, 5, 2), position = Vector3.UP})
	await start()
	var thief = character(0, 0)
	# Physics on its own thread takes a body in a tick later.
	await ticks()
	thief.set_script(Rider)
	thief.set_physics_process(true)
	thief.position = deck.transform * at(6, 0)
	var agents = [
		walker(deck.transform * at(-6, 1), {target = thief}),
		ghost(deck.transform * at(-6, -1), {target = thief})
	]
	await all_arrive(agents, 5)
	await seconds(5)
	for agent in agents:
		near(place_of(agent), thief.position, 1.2)
	check(agents[0].get_search_count() < 5 and not map.is_baking())


func test_a_ferry_on_a_timetable_is_stepped_on_and_off():
	for x in [-14, 14]:
		slab(Vector3(x - 5, -1, -6), Vector3(x + 5, 0, 6))
	var stops = [-6, 6].map(func(x): return add(Marker3D.new(), self, {position = at(x, 0)}))
	var pose_at = func(time):
		return Transform3D(Basis(), at(clampf(pingpong(time * 3, 24) - 12, -6, 6), 0))
	_deck(Vector2(5.9, 5), pose_at, {stops = stops})
	await start()
	var agents = []
	for index in 6:
		var place = at(-16 if index % 3 else 16, index * 1.5 - 4)
		agents.append(walker(place, {target_position = -place}))
	await all_arrive(agents, 45)


func test_two_decks_that_meet_are_one_way():
	slab(Vector3(-12, -1, -3), Vector3(-4, 0, 3))
	slab(Vector3(4, -1, -3), Vector3(12, 0, 3))
	var lifted = [0.0]
	_deck(Vector2(3.9, 4), func(_time): return Transform3D(Basis(), at(-2, 0)))
	_deck(Vector2(3.9, 4), func(_time): return Transform3D(Basis(), at(2, 0, lifted[0])))
	await start()
	var agent = walker(at(-9, 0), {target_position = at(9, 0)})
	await all_arrive([agent], 7)
	lifted[0] = 5.0
	await seconds(0.5)
	agent.target_position = at(-9, 0)
	await seconds(3)
	same([agent.get_status(), place_of(agent).x > 4], [PursuitAgent.UNREACHABLE, true])


func test_a_hundred_that_move_bake_nothing():
	flat(40)
	for index in 100:
		var place = at(index % 10 * 7 - 32, index / 10 * 7 - 32, 1.5)
		_deck(
			Vector2(3, 3),
			func(time): return Transform3D(Basis(), place + Vector3.ONE * sin(time + index))
		)
	await start()
	var baked = map.get_statistics().tiles_baked
	var changes = record(map.tiles_changed)
	await seconds(5)
	same([map.get_statistics().tiles_baked, changes], [baked, []])
	check(map.get_closest_point(at(-32, -32, 9)).y > 0.4)


func test_a_lift_with_no_room_to_step_into_blocks_one_and_serves_another():
	var lift = tower()
	var crate = add(PursuitObstacle.new(), lift.get_node("Car"), {position = at(0.9, 0)})
	var requests = record(lift.get_node("Car/PursuitPlatform").stop_requested)
	await start()
	var agents = [0, 3].map(
		func(y): return walker(Vector3(5 + y, y, 0), {target_position = Vector3(9, 3 - y, 3)})
	)
	await until(func(): return agents.all(func(agent): return heard(agent, "blocked")), 30)
	check(1 in requests)
	crate.position = Vector3.ZERO
	await all_arrive(agents, 30)


func test_a_rider_stays_aboard_through_an_origin_shift():
	ProwlServer.deterministic = true
	var lift = tower()
	var level = add(Node3D.new())
	for child in get_children().slice(0, -1):
		child.reparent(level)
	map = add(PursuitMap.new(), level)
	var agent = walker(Vector3(5, 0, 0), {target_position = Vector3(9, 3, 0)})
	await until(func(): return lift.get_node("Car").position.y > 1)
	level.position += Vector3(50, 0, 0)
	await all_arrive([agent], 6)
	near(agent.get_parent().position, Vector3(8, 3, 0), 0.2)
