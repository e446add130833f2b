extends "garrison.gd"
## The ready scenes, as games of the first release use them.


func _ready_guard(x, z, properties = {}):
	var scene = load("res://addons/prowl/scenes/guard_%s.tscn" % variant.to_lower())
	var placed = {position = at(x, z), rotation = facing(1, 0)}
	return add(scene.instantiate(), level, properties.merged(placed))


func test_an_attack_reads_as_a_chase_and_the_flank_tactic_arrives():
	await bake()
	var body = _ready_guard(0, 0, {search_time = 2.0})
	var modes = record(body.mode_changed)
	var arrivals = record(part(body, "FlankTactic").target_reached)
	var intruder = player(7, 0)
	await enters(body, ProwlGuard.ATTACK)
	await seconds(1)
	same([body.mode, part(body, "FlankTactic").target], [ProwlGuard.CHASE, intruder])
	same(arrivals.size(), 1)
	intruder.position = at(-24, -24)
	await enters(body, ProwlGuard.PATROL)
	same(
		modes.slice(-4),
		[ProwlGuard.CHASE, ProwlGuard.SEARCH, ProwlGuard.GO_HOME, ProwlGuard.PATROL]
	)


func test_its_exports_can_be_changed_as_it_runs():
	await bake()
	var body = _ready_guard(0, 0)
	await ticks(5)
	body.route.append(at(6, 0))
	body.walk_speed = 3 * metre
	near(await until(func(): return gap(body, at(6, 0)) < 1.1), 1.65, 0.2, "the time")
	body.route[0] = at(6, 6)
	await until(func(): return gap(body, at(6, 6)) < 1.1)
	body.patrol_route = route([[0, 6]])
	await until(func(): return gap(body, at(0, 6)) < 1.1)
	body.mode = body.Mode.GO_HOME
	same(mind_of(body).get_mode(), ProwlGuard.GO_HOME)
	await enters(body, ProwlGuard.PATROL)
	body.set_physics_process(false)
	noise(3, 3)
	await seconds(1)
	same(body.mode, body.Mode.PATROL)


func test_a_copied_scene_without_a_mind_gets_one():
	await bake()
	var body = load("res://addons/prowl/scenes/guard_%s.tscn" % variant.to_lower()).instantiate()
	mind_of(body).free()
	add(body, level, {route = [at(5, 0), at(0, 0)]})
	await until(func(): return gap(body, at(5, 0)) < 1.1)


func test_a_2d_guard_walks_the_engines_navigation_until_a_map_comes():
	variant = "2D"
	new_level()
	for x in [0, 12]:
		var polygon = NavigationPolygon.new()
		polygon.vertices = [at(x, 0), at(x + 8, 0), at(x + 8, 8), at(x, 8)]
		polygon.add_polygon([0, 1, 2, 3])
		add(NavigationRegion2D.new(), level, {navigation_polygon = polygon})
	add(NavigationLink2D.new(), level, {start_position = at(7, 7), end_position = at(13, 7)})
	var body = _ready_guard(2, 1, {route = [at(18, 1), at(2, 1)]})
	await until(func(): return gap(body, at(10, 7)) < 0.5, 15)
	await until(func(): return gap(body, at(18, 1)) < 1.1, 15)
	await bake()
	await until(func(): return gap(body, at(10, 1)) < 0.5, 15)
	same(part(body, "PursuitAgent").map, map)


func test_what_is_set_on_the_mind_stays_and_an_early_load_keeps_the_waypoint():
	await bake()
	var stops = {name = "Guard", route = [at(3, 0), at(3, 3), at(-9, 3)]}
	var body = _ready_guard(0, 0, stops)
	await until(func(): return "waypoint 3" in mind_of(body).explain())
	var saved = ProwlServer.save_state(level)
	body.free()
	body = load("res://addons/prowl/scenes/guard_%s.tscn" % variant.to_lower()).instantiate()
	mind_of(body).search_time = 40
	mind_of(body).look_time = 4
	add(body, level, stops.merged({look_time = 2.0}))
	ProwlServer.load_state(level, saved)
	await ticks(5)
	contains(mind_of(body).explain(), "waypoint 3")
	same([mind_of(body).search_time, mind_of(body).look_time], [40.0, 2.0])
