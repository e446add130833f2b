extends "garrison.gd"
## Grenades, fires and cars.


func _marker(x, z):
	return add(make("Node"), level, {name = "Grenade", position = at(x, z)})


## The least distance from a place over some seconds.
func _closest(body, place, time):
	var least = INF
	for tick in time * 60:
		await ticks()
		least = minf(least, gap(body, place))
	return least


func test_it_gets_clear_waits_and_goes_back_to_its_post():
	await bake()
	var body = guard(0, 0)
	await ticks(5)
	var grenade = _marker(1, 0)
	ProwlServer.make_danger(grenade, 4 * metre, 6.0)
	await enters(body, ProwlGuard.EVADE, 0.15)
	contains(mind_of(body).explain(), "danger")
	await enters(body, ProwlGuard.PATROL, 2.0)
	check(await _closest(body, grenade, 3.5) > 4.0, body.position)
	contains(mind_of(body).explain(), "has to wait for a danger to end")
	same(heard(body, "remarked"), [ProwlGuard.DANGER])
	await until(func(): return gap(body, at(0, 0)) < 0.5, 6.0)


func test_it_gets_behind_a_wall_if_that_is_nearer():
	block(Rect2(-4, 0.6, 4, 0.3))
	await bake()
	var body = guard(0.2, 0)
	await ticks(5)
	ProwlServer.make_danger_at(level, at(-1, -2), 9 * metre, 5.0)
	await seconds(2)
	check(gap(body, at(0, 0)) < 3, body.position)
	check(not is_line_clear(at(-1, -2, 0.3), body.position + at(0, 0, 1)), body.position)


func test_it_walks_and_chases_round_a_fire():
	await bake()
	var body = guard(-10, 0, {route = route([[10, 0], [-10, 0]])})
	ProwlServer.make_danger_at(level, at(0, 0), 3 * metre, 100.0)
	check(await _closest(body, at(0, 0), 18) > 3.0)
	same(heard(body, "waypoint_reached").size(), 1)
	var enemy = player(-6, 0)
	mind_of(body).report_hit(enemy)
	check(await _closest(body, at(0, 0), 8) > 3.0)
	same(heard(body), [ProwlGuard.CHASE, ProwlGuard.ATTACK])


func test_it_takes_another_door_when_a_fire_bars_one():
	for rect in [Rect2(0, -25, 0.3, 24), Rect2(0, 1, 0.3, 9), Rect2(0, 12, 0.3, 13)]:
		block(rect)
	await bake()
	var body = guard(-8, 0)
	ProwlServer.make_danger_at(level, at(0, 0), 2 * metre, 100.0)
	await ticks(2)
	mind_of(body).investigate(at(8, 0))
	check(await _closest(body, at(0, 0), 22) > 2.0)
	check(flat(body.position).x > 1, mind_of(body).explain())


func test_it_gets_out_of_the_way_of_a_car():
	await bake()
	var body = guard(0, 0)
	var car = _marker(24, 0.2)
	ProwlServer.make_danger(car, 1.5 * metre, 60.0)
	for tick in 300:
		await ticks()
		car.position += at(-8.0 / 60, 0)
		check(gap(body, car) > 1.5, gap(body, car))


func test_it_ignores_what_it_can_neither_see_nor_hear():
	await bake()
	var body = guard(0, 0)
	body.get_node("Ear").free()
	await ticks(5)
	ProwlServer.make_danger_at(level, at(-3, 0), 5 * metre, 5.0)
	await seconds(1)
	same(heard(body), [])


func test_a_danger_ends_with_its_source():
	await bake()
	var body = guard(0, 0)
	var grenade = _marker(1, 0)
	ProwlServer.make_danger(grenade, 3 * metre, 100.0)
	await seconds(2)
	grenade.free()
	await until(func(): return gap(body, at(0, 0)) < 0.5, 6.0)


func test_dangers_and_an_evasion_are_saved():
	await bake()
	var body = guard(0, 0)
	await ticks(5)
	var calm = ProwlServer.save_state(level)
	ProwlServer.make_danger(_marker(1, 0), 4 * metre, 30.0)
	await enters(body, ProwlGuard.EVADE)
	var saved = ProwlServer.save_state(level)
	same(ProwlServer.load_state(level, calm), OK)
	await seconds(2)
	check(gap(body, at(0, 0)) < 1.1, "the grenade has outlasted a load")
	same(ProwlServer.load_state(level, saved), OK)
	check(minds_in(ProwlServer.save_state(level)) == minds_in(saved), "it saves something else")
	same(mind_of(body).get_mode(), ProwlGuard.EVADE)
	await seconds(2)
	check(await _closest(body, at(1, 0), 5) > 4.0)


func test_bad_dangers_and_too_many_are_refused():
	await bake()
	var body = guard(0, 0)
	# The server gives each warning once in a run, so only the first variant can expect it.
	var expect = expect_message if is_3d else allow_message
	expect.call("make_danger needs a radius above 0")
	ProwlServer.make_danger(body, NAN, 1.0)
	expect.call("make_danger_at needs a 2D or 3D node in the tree")
	ProwlServer.make_danger_at(level, "here", 1.0, 1.0)
	expect.call("needs fewer than 1,000 dangers")
	for index in 1001:
		ProwlServer.make_danger_at(level, at(15, 15), 1.0, 0.5)
	await seconds(1)
	same(heard(body), [])
