extends "../support/chase.gd"


func variants():
	return ["", "plane"]


func tests_only_in_3d():
	return [
		"first_bake",
		"several_floors",
		"no_floor",
		"bad_triangles",
		"endless",
		"absurd",
		"mid_bake",
		"inside_the_floor"
	]


func test_the_first_bake_and_the_queries():
	flat()
	block(Vector3(-5, 0, -1), Vector3(5, 3, 1))
	terrain(Vector3(10, 0, 10), Vector3(4, 4, 4), {kind = "mud"})
	terrain(Vector3(11, 0, 10), Vector3(2, 4, 4), {kind = "water", priority = 1})
	map = add(PursuitMap.new(), self, {show_debug = true})
	var baked = record(map.baked)
	var progress = record(map.bake_progressed)
	same([map.is_ready(), map.is_baking()], [false, true])
	same(map.get_closest_point(Vector3.ZERO), Vector3.INF)
	await settle()
	same([map.is_ready(), baked.size(), progress[-1], map.get_tile_count()], [true, 1, 16, 16])
	var path: PursuitPath = map.find_path(Vector3(1, 0, -10), Vector3(1, 0, 10))
	same(
		[path.status, path.points.size() - 1], [PursuitPath.Status.COMPLETE, path.link_kinds.size()]
	)
	near(path.length, 22.0, 0.3)
	near(map.get_closest_point(Vector3(30, 5, 0)), Vector3(19.5, 0, 0), 0.2)
	var kinds = [9, 11, 14].map(func(x): return map.get_terrain_at(Vector3(x, 0, 10)))
	same(kinds, [&"mud", &"water", &""])
	for again in 50:
		var point = map.get_random_point(Vector3(0, 0, 2), 3)
		check(point.distance_to(Vector3(0, 0, 2)) <= 3 and point.z > 1.3, point)
	same(map.get_random_point(Vector3(99, 0, 0), 3), Vector3.INF)


func test_every_kind_of_collider_and_several_floors():
	var csg = add(CSGBox3D.new(), self, {size = Vector3(30, 1, 30), position = Vector3(0, -0.5, 0)})
	csg.use_collision = true
	add(CSGBox3D.new(), csg, {size = Vector3(6, 5, 6), position = Vector3(-8, 2, -8)})
	var library = MeshLibrary.new()
	library.create_item(0)
	library.set_item_shapes(0, [box(2, 2, 2), Transform3D()])
	var grid = add(GridMap.new(), self, {mesh_library = library})
	for cell in 16:
		grid.set_cell_item(Vector3i(cell % 4, 1, cell / 4), 0)
	solid("StaticBody", ball(3), Vector3(-8, 1, 8))
	character(8, 8)
	await bake()
	for point in [Vector3(4, 0, 4), Vector3(4, 4, 4), Vector3(-8, 4, -8), Vector3(8, 0, -8)]:
		near(map.get_closest_point(point), point, 0.1)
	for buried in [Vector3(-8, 0, -8), Vector3(-8, 0, 8)]:
		check(map.get_closest_point(buried).distance_to(buried) > 3, buried)
	grid.clear()
	await play(func(): return map.get_closest_point(Vector3(4, 4, 4)).y < 1, 4.1)
	near(map.get_closest_point(Vector3(4, 4, 4)).y, 0.0, 0.1)


func test_two_maps_serve_two_sizes():
	flat()
	block(Vector3(-20, 0, -0.2), Vector3(-0.65, 3, 0.2))
	block(Vector3(0.65, 0, -0.2), Vector3(20, 3, 0.2))
	await bake({agent_radius = 1.0})
	var large = map
	await bake()
	var ways = [map, large].map(func(one): return one.find_path(at(5, 5), at(5, -5)).status)
	same(ways, [PursuitPath.COMPLETE, PursuitPath.UNREACHABLE])
	var agent = pursuer(at(5, 5), {map = map, target_position = at(5, -5)})
	await arrives(agent)
	agent.get_parent().get_node("Shape").shape.radius *= 2.25
	await seconds(2)
	agent.target_position = at(5, 5)
	await until(func(): return agent.get_status() == PursuitAgent.UNREACHABLE)


func test_a_body_that_is_stuck_inside_the_floor_says_so():
	add(CSGBox3D.new(), self, {size = Vector3(30, 1, 30), use_collision = true})
	await bake()
	var body = add(load("res://addons/prowl/scenes/guard_3d.tscn").instantiate())
	body.route = [Vector3(0, 0, -6)]
	# Jolt lets it fall through instead.
	if not is_jolt():
		expect_message("PursuitAgent: its parent is stuck inside a collider")
	await seconds(4.0)
	same(body.position.y < -1.0, is_jolt())


func test_no_map_and_no_floor():
	var agent = pursuer(Vector3.ZERO, {target_position = at(5, 5), apply_gravity = false})
	expect_message("/Agent: map is missing")
	contains(agent.get_setup_warnings(), "no PursuitMap")
	await ticks(5)
	await bake()
	await ticks(5)
	same([map.is_ready(), heard(agent, "target_unreachable").size()], [true, 1])
	same(map.find_path(Vector3.ZERO, Vector3.ONE).points.size(), 0)
	flat()
	await arrives(agent)


func test_bad_points_and_bad_triangles():
	var shape = ConcavePolygonShape3D.new()
	var corners = [
		at(-9, 9), at(9, 9), at(0, -9), at(1, 1), at(1, 1), at(1, 1), at(0, 0), at(1, 0), at(2, 0)
	]
	shape.set_faces(corners)
	solid("StaticBody", shape, Vector3.ZERO)
	await bake()
	expect_message("/Map: find_path needs finite arguments")
	expect_message("/Agent: target_position cannot be NaN")
	same(map.find_path(Vector3(NAN, 0, 0), Vector3.ZERO).status, PursuitPath.UNREACHABLE)
	check(not pursuer(Vector3.ZERO, {target_position = Vector3(NAN, 0, 0)}).has_goal())
	var from_afar = map.find_path(Vector3(500, 90, 0), at(0, 1))
	same([from_afar.status, from_afar.points.size()], [PursuitPath.COMPLETE, 2])


func test_an_endless_floor():
	solid("StaticBody", WorldBoundaryShape3D.new(), Vector3(0, 2, 0))
	await bake()
	near(map.get_closest_point(Vector3(30, 9, 30)), Vector3(30, 2, 30), 0.1)
	check(map.get_tile_count() < 100)
	map.bubble_radius = 24
	await arrives(pursuer(Vector3(0, 2, 0), {target_position = Vector3(150, 2, 0)}), 50)


func test_absurd_cells_and_sizes():
	flat()
	expect_message("/Map: cell_size gives 160000 cells along a tile")
	await bake({cell_size = 0.0001})
	same([map.is_ready(), map.get_tile_count()], [true, 0])
	map.cell_size = 0.5
	contains(map.get_setup_warnings(), "too coarse for max_slope")
	await settle()
	check(map.get_tile_count() > 0)
	expect_message("/Map: bubble_radius is 0, but the level has more than 65536 tiles")
	block(Vector3(-9000, -9, -9000), Vector3(9000, -8, 9000))
	await settle()


func test_freeing_the_map_in_mid_bake():
	hills(Vector3.ZERO, Vector2(600, 600), 10.0, func(x, _z): return sin(x / 30))
	map = add(PursuitMap.new())
	var agent = pursuer(Vector3.ZERO, {target_position = at(5, 5)})
	await map.bake_progressed
	await ticks()
	check(map.is_baking())
	expect_message("/Agent: map is missing")
	map.free()
	await ticks(2)
	same(agent.map, null)
