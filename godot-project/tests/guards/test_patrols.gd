extends "garrison.gd"


func _visits(body, count, limit = 90.0):
	await until(func(): return heard(body, "waypoint_reached").size() >= count, limit)
	return heard(body, "waypoint_reached").slice(0, count).map(func(stop): return stop.get_index())


func test_each_order_is_walked():
	block(Rect2(2, -2, 1, 4))
	await bake()
	var walkers = range(3).map(
		func(order):
			var z = order * 8
			return guard(0, z, {route = route([[0, z], [5, z], [5, z + 4]], order)})
	)
	same(await _visits(walkers[0], 7), [0, 1, 2, 0, 1, 2, 0], "LOOP")
	same(await _visits(walkers[1], 7), [0, 1, 2, 1, 0, 1, 2], "PING_PONG")
	var drawn = await _visits(walkers[2], 20)
	var steps = range(19).map(func(index): return posmod(drawn[index + 1] - drawn[index], 3))
	check(1 in steps and 2 in steps and not 0 in steps, drawn)
	same(walkers.map(heard), [[], [], []], "the changes of mode")


func test_a_guard_waits_facing_as_the_waypoint_does_and_looks_around():
	await bake()
	var stop = {wait_time = 8, look_around = 90, rotation = facing(0, 1), tag = &"smoke"}
	var body = guard(0, 0, {route = route([[5, 0, stop], [0, 0]])})
	await _visits(body, 1)
	same(heard(body, "waypoint_reached")[0].tag, &"smoke")
	check(gap(body, at(5, 0)) < 0.3, body.position)
	contains(mind_of(body).explain(), "waits at waypoint 1")
	await seconds(0.5)
	var angles = []
	for tick in 440:
		await ticks()
		angles.append(rad_to_deg(Vector2.DOWN.angle_to(heading(body))))
	near(angles.min(), -45.0, 3.0, "the leftmost angle")
	near(angles.max(), 45.0, 3.0, "the rightmost angle")
	check(gap(body, at(5, 0)) < 0.3, body.position)
	await seconds(1.5)
	check(gap(body, at(5, 0)) > 1, "it has not gone on")


func test_a_post_is_where_it_first_stood_and_faces_as_it_did():
	await bake()
	var body = guard(0, 0)
	body.position = at(6, 6)
	body.rotation = facing(0, -1)
	await ticks(5)
	noise(-4, 6)
	await enters(body, ProwlGuard.GO_HOME)
	await enters(body, ProwlGuard.PATROL)
	await seconds(2)
	check(gap(body, at(6, 6)) < 0.3, body.position)
	near(heading(body), Vector2.UP, 0.02, "its heading")
	same(
		heard(body),
		[
			ProwlGuard.LOOK,
			ProwlGuard.INVESTIGATE,
			ProwlGuard.SEARCH,
			ProwlGuard.GO_HOME,
			ProwlGuard.PATROL
		]
	)


func test_a_walled_off_waypoint_is_skipped_and_marked():
	for wall in [Rect2(8, -3, 6, 1), Rect2(8, 2, 6, 1), Rect2(8, -3, 1, 6), Rect2(13, -3, 1, 6)]:
		block(wall)
	await bake()
	var stops = route([[0, 0], [11, 0], [0, 5]])
	stops.get_child(1).name = "Vault"
	var body = guard(0, 0, {route = stops})
	same(await _visits(body, 4), [0, 2, 0, 2])
	contains(stops.get_setup_warnings()[0], "to Vault")


func test_a_route_can_be_edited_swapped_and_freed_under_a_guard():
	await bake()
	var stops = route([[3, 0], [6, 0], [6, 3]])
	var body = guard(0, 0, {route = stops})
	await _visits(body, 1)
	stops.get_child(1).free()
	await until(func(): return gap(body, at(6, 3)) < 1.1)
	var other = route([[-4, 0, {wait_time = 1}]])
	mind_of(body).route = other
	await until(func(): return gap(body, at(-4, 0)) < 0.3, 15)
	await seconds(3)
	same(heard(body, "waypoint_reached").count(other.get_child(0)), 1, "arrivals at a lone stop")
	other.free()
	await ticks(3)
	contains(mind_of(body).explain(), "walks back to its post")
	await until(func(): return "keeps its post" in mind_of(body).explain())
	check(gap(body, at(0, 0)) < 0.3, body.global_position)


func test_a_guard_is_shifted_with_its_level():
	block(Rect2(5, 5, 2, 2))
	await bake()
	var body = guard(0, 0)
	await ticks(5)
	report(body, 15, 0)
	await seconds(1)
	level.position += at(300, 200)
	await enters(body, ProwlGuard.SEARCH)
	check(gap(body, at(315, 200)) < 2, body.global_position)
	await enters(body, ProwlGuard.PATROL, 90)
	check(gap(body, at(300, 200)) < 0.5, body.global_position)


func test_a_paused_guard_is_shifted_with_its_level():
	block(Rect2(5, 5, 2, 2))
	await bake()
	var body = guard(0, 0)
	await ticks(5)
	report(body, 15, 0)
	await seconds(1)
	body.process_mode = Node.PROCESS_MODE_DISABLED
	for half in 2:
		level.position += at(150, 100)
		await ticks(5)
	body.process_mode = Node.PROCESS_MODE_INHERIT
	await enters(body, ProwlGuard.SEARCH)
	check(gap(body, at(315, 200)) < 2, body.global_position)
	await enters(body, ProwlGuard.PATROL, 90)
	check(gap(body, at(300, 200)) < 0.5, body.global_position)


func test_what_a_guard_lacks_is_named():
	await bake()
	var bare = add(make("Node"), level, {name = "Bare"})
	expect_message("Bare/Mind: its set-up is incomplete. There is no AlertSystem")
	var mind = add(ProwlGuard.new(), bare, {name = "Mind"})
	await ticks(20)
	contains(mind.get_setup_warnings(), "There is no PursuitAgent")
	contains(route([]).get_setup_warnings(), "no waypoints")
	contains(add(prowl("ProwlWaypoint"), level).get_setup_warnings(), "not a ProwlRoute")
	same(mind_of(guard(0, 0, {route = route([[1, 1]])})).get_setup_warnings().size(), 0)


func test_guards_that_share_a_route_can_start_apart():
	await bake()
	var stops = route([[0, 0], [6, 0], [6, 6]])
	same(await _visits(guard(3, 3, {route = stops, first_waypoint = 2}), 3), [2, 0, 1])


func test_a_guard_that_is_stopped_in_a_lift_rides_on():
	variant = "3D"
	new_level()
	block(Rect2(-8, -4, 6.5, 8), 0.2, -0.2)
	block(Rect2(1.5, -4, 6, 8), 0.2, 2.8)
	add(load("res://addons/prowl/scenes/lift_3d.tscn").instantiate(), level)
	map = add(PursuitMap.new(), level)
	await until(map.is_ready)
	var stops = route([[5, 0]])
	stops.get_child(0).position.y = 3
	var body = guard(-5, 0, {route = stops})
	await until(func(): return body.position.y > 0.8, 20)
	mind_of(body).knock_out()
	await until(func(): return body.position.y > 2.9, 10)
	mind_of(body).wake_up()
	await _visits(body, 1, 30)
