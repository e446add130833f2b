extends "garrison.gd"
## The ready scenes, and their exports, which pass through to their children.


func _instance():
	return load("res://addons/prowl/scenes/guard_%s.tscn" % variant.to_lower()).instantiate()


func _ready_guard(x, z, properties = {}):
	var placed = {position = at(x, z), rotation = facing(1, 0)}
	return add(_instance(), level, properties.merged(placed))


func test_its_mode_is_that_of_its_mind_and_the_flank_tactic_arrives():
	await bake()
	var body = _ready_guard(0, 0, {search_time = 2.0})
	var modes = record(body.mode_changed)
	var modes_of_mind = record(mind_of(body).mode_changed)
	var arrivals = record(part(body, "FlankTactic").target_reached)
	var intruder = player(7, 0)
	await enters(body, ProwlGuard.ATTACK)
	await seconds(1)
	same([body.mode, part(body, "FlankTactic").target], [ProwlGuard.ATTACK, intruder])
	same(arrivals.size(), 1)
	intruder.position = at(-24, -24)
	await enters(body, ProwlGuard.PATROL)
	same(modes.slice(-3), [ProwlGuard.SEARCH, ProwlGuard.GO_HOME, ProwlGuard.PATROL])
	same(modes, modes_of_mind)


func test_its_exports_can_be_changed_as_it_runs():
	await bake()
	var body = _ready_guard(0, 0)
	await ticks(5)
	body.route = [at(6, 0)]
	body.walk_speed = 3 * metre
	near(await until(func(): return gap(body, at(6, 0)) < 1.1), 1.65, 0.2, "the time")
	body.route = [at(6, 6)]
	await until(func(): return gap(body, at(6, 6)) < 1.1)
	body.patrol_route = route([[0, 6]])
	await until(func(): return gap(body, at(0, 6)) < 1.1)
	body.patrol_route = null
	await until(func(): return gap(body, at(6, 6)) < 1.1)
	body.team = &"red"
	for sense in ["FovDetector", "HearingDetector", "PerceptionTarget"]:
		same(part(body, sense).team, &"red", sense)
	body.team = &""
	same(part(body, "FovDetector").team, &"guards")
	body.mode = ProwlGuard.GO_HOME
	same(mind_of(body).get_mode(), ProwlGuard.GO_HOME)


func test_it_pauses_with_its_body_only_if_asked_to():
	await bake()
	var bodies = [_instance(), _instance()]
	mind_of(bodies[1]).pauses_with_parent = true
	for index in 2:
		add(bodies[index], level, {position = at(0, index * 4), route = [at(20, index * 4)]})
	await seconds(1)
	same(bodies.map(func(body): return body.is_physics_processing()), [false, true])
	for body in bodies:
		check(flat(body.position).x > 1, "it has not set off")
		body.set_physics_process(false)
	await seconds(2)
	check(flat(bodies[0].position).x > 4 and flat(bodies[1].position).x < 2)


func test_a_guard_without_a_map_stands_still_and_says_so():
	if is_3d:
		block(Rect2(-9, -9, 18, 18), 1.0, -1.0)
	expect_message("map is missing")
	var body = _ready_guard(0, 0, {route = [at(5, 0)]})
	await seconds(1)
	near(gap(body, at(0, 0)), 0, 0.01)
	await bake()
	await until(func(): return gap(body, at(5, 0)) < 1.1)


func test_a_speed_of_zero_reads_back_as_zero():
	await bake()
	var body = _ready_guard(0, 0, {walk_speed = 0.0, run_speed = 0.0, route = [at(6, 0)]})
	await seconds(1)
	same([body.walk_speed, body.run_speed], [0.0, 0.0])
	near(gap(body, at(0, 0)), 0, 0.01)


func test_copies_keep_the_values_and_walk_a_route_of_their_own():
	await bake()
	var body = _ready_guard(0, 0, {route = [at(6, 0)], look_time = 4.0, team = &"red"})
	mind_of(body).search_time = 40
	mind_of(body).walk_speed = 0
	var packed = PackedScene.new()
	packed.pack(body)
	var copies = [body.duplicate(), packed.instantiate()]
	body.free()
	for copy in copies:
		add(copy, level)
		same([mind_of(copy).look_time, mind_of(copy).search_time], [4.0, 40.0])
		same([part(copy, "FovDetector").team, copy.patrol_route], [&"red", null])
		var time = await until(func(): return gap(copy, at(6, 0)) < 1.1)
		near(time, 4.9 * metre / (1.5 if is_3d else 60.0), 0.2, "the time at the usual speed")
		copy.free()


func test_the_meter_stays_upright_in_2d():
	variant = "2D"
	new_level()
	await bake()
	var body = _ready_guard(0, 0, {route = [at(0, 9)]})
	await seconds(2)
	near(body.rotation, PI / 2, 0.1)
	near(body.get_node("Overhead").global_rotation, 0, 0.001)
	body.get_node("Overhead").free()
	await until(func(): return gap(body, at(0, 9)) < 1.1)


func test_what_is_set_on_the_mind_stays_and_an_early_load_keeps_the_waypoint():
	await bake()
	var stops = {name = "Guard", route = [at(3, 0), at(3, 3), at(-9, 3)]}
	var body = _ready_guard(0, 0, stops)
	await until(func(): return "waypoint 3" in mind_of(body).explain())
	var saved = ProwlServer.save_state(level)
	body.free()
	body = _instance()
	mind_of(body).search_time = 40
	mind_of(body).look_time = 4
	add(body, level, stops.merged({look_time = 2.0}))
	ProwlServer.load_state(level, saved)
	await ticks(5)
	contains(mind_of(body).explain(), "waypoint 3")
	same([mind_of(body).search_time, mind_of(body).look_time], [40.0, 2.0])
