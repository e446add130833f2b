extends "../support/live.gd"
## What agents and signals do while a level is baked, and what is baked.


func _start(properties = {}):
	map = add(PursuitMap.new(), self, properties)
	return record(map.baked)


func test_a_platform_that_always_moves_keeps_nobody_waiting():
	flat(15)
	var platform = block(Vector3(8, 1, 8), Vector3(11, 1.3, 11), "AnimatableBody")
	var tween = platform.create_tween().set_loops().set_process_mode(Tween.TWEEN_PROCESS_PHYSICS)
	for height in [11.0, 1.0]:
		tween.tween_property(platform, "position:y", height, 20)
	var bakes = _start()
	var agent = pursuer(Vector3(-2, 0, -5), {target_position = Vector3(-10, 0, -5)})
	await wait_for(map.is_ready)
	await until(agent.is_target_reached, 3.0, "its arrival")
	same(bakes.size(), 1, "baked signals")
	same(heard(agent, "target_unreachable"), [])


func test_an_agent_sets_off_at_once_on_a_vast_floor():
	flat(1024)
	var bakes = _start()
	var start = Vector3(700, 0, -500)
	var agent = pursuer(start, {target_position = Vector3(-900, 0, 900)})
	var progress = []
	map.bake_progressed.connect(func(done, total): progress.append([done, total]))
	await until(func(): return place_of(agent).distance_to(start) > 0.1, 0.2, "its first step")
	same(bakes, [], "baked signals by then")
	await until(map.is_ready, 1.0, "the end of the bake")
	same(progress[-1], [128 * 128, 128 * 128], "the last progress")
	await seconds(1)
	var way = start.direction_to(agent.target_position)
	near(start.direction_to(place_of(agent)), way, 0.1, "its heading")
	same(heard(agent, "target_unreachable"), [])


func test_an_unreachable_goal_is_reported_once_its_tiles_have_come():
	flat(300)
	block(Vector3(250, 0, 250), Vector3(260, 9, 260))
	_start()
	var agent = pursuer(Vector3.ZERO, {target_position = Vector3(255, 9, 255)})
	var was_ready = []
	agent.target_unreachable.connect(func(): was_ready.append(map.is_ready()))
	await wait_for(map.is_ready)
	await ticks(3)
	same(was_ready, [true])


func test_a_level_that_returns_to_the_tree_is_baked_again():
	flat(60)
	var bakes = _start()
	var agent = pursuer(Vector3(-50, 0, -50), {target_position = Vector3(-20, 0, -20)})
	await wait_for(map.is_ready)
	await seconds(1)
	var tree = get_tree()
	tree.root.remove_child(self)
	same(map.is_ready(), false, "ready out of the tree")
	await tree.physics_frame
	tree.root.add_child(self)
	await wait_for(map.is_ready)
	same([bakes.size(), map.get_tile_count()], [2, 64], "baked signals and tiles")
	await until(agent.is_target_reached, 13.0, "its arrival")
	same(heard(agent, "target_unreachable"), [])


func test_bodies_that_are_parked_far_away_leave_the_floor_its_mesh():
	flat()
	for place in [Vector3(3, -1000, 3), Vector3(3, 9999, 3), Vector3(9999, -9999, 9999)]:
		for copy in 5:
			block(place, place + Vector3.ONE * 2)
	await bake()
	check(has_mesh(Vector3(8, 0, 8)) and has_mesh(Vector3(4, 0, 4)))


func test_storeys_past_the_63rd_are_baked_or_warned_of():
	for storey in 80:
		block(Vector3(6, storey * 3 - 0.2, 6), Vector3(9, storey * 3, 9))
	await bake()
	same(range(80).filter(func(storey): return not has_mesh(Vector3(7.5, storey * 3, 7.5))), [])
	expect_message("Map: the tile at x = 8, z = 8 has more than 62 connected storeys")
	for storey in 80:
		block(Vector3(10, storey * 3 + 1.3, 6), Vector3(13, storey * 3 + 1.5, 9))
	await settle()


func test_a_map_without_colliders_says_so():
	add(MeshInstance3D.new(), self, {mesh = PlaneMesh.new()})
	await bake()
	expect_message("Map: the mesh is empty, because there are no colliders on the layers")
	await seconds(6)


func test_a_map_without_room_to_stand_says_so():
	solid("StaticBody", PlaneMesh.new().create_trimesh_shape(), Vector3.ZERO).rotate_x(PI)
	await bake()
	expect_message("Map: the mesh is empty, because no collider has room to stand on")
	await seconds(6)


func test_bake_bounds_are_in_the_maps_space_and_can_change():
	flat(5000)
	block(Vector3(-9, 20, -9), Vector3(9, 21, 9))
	await bake({bake_bounds = AABB(Vector3(-5, 0, -5), Vector3(10, 4, 10))})
	var places = [
		Vector3.ZERO, Vector3(4.5, 0, 0), Vector3(6, 0, 0), Vector3(0, 21, 0), Vector3(60, 0, 0)
	]
	same(places.map(has_mesh), [true, true, false, false, false])
	var changes = record(map.tiles_changed)
	map.bake_bounds = AABB(Vector3(-7, 0, -7), Vector3(14, 30, 14))
	check(map.is_baking())
	await settle()
	same(places.map(has_mesh), [true, true, true, true, false], "in larger bounds")
	map.position.x = 60
	await settle()
	same(places.map(has_mesh), [false, false, false, false, true], "with the map moved")
	check(changes.size() >= 8, "tiles_changed")
	var path = map.find_path(Vector3(60, 0, 0), Vector3.ZERO)
	same(path.status, PursuitPath.Status.UNREACHABLE)
	map.position.y = 50
	await settle()
	same(map.get_tile_count(), 0, "tiles with the bounds above all ground")


func test_bake_bounds_hold_for_a_bubble_and_bad_ones_are_named():
	flat(100)
	pursuer(Vector3.ZERO)
	await bake_bubble(
		{bubble_radius = 40.0, bake_bounds = AABB(Vector3(-5, -1, -5), Vector3(10, 4, 10))}
	)
	same([has_mesh(Vector3.ZERO), has_mesh(Vector3(20, 0, 0))], [true, false])
	expect_message("Map: bake_bounds has no volume")
	map.bake_bounds = AABB(Vector3.ZERO, Vector3(10, 0, 10))
	await settle()
	check(has_mesh(Vector3(20, 0, 0)))
	contains(map.get_setup_warnings(), "bake_bounds has no volume")
	expect_message("Map: bake_bounds cannot have a negative size")
	map.bake_bounds = AABB(Vector3.ONE, Vector3.ONE * -2)
	same(map.bake_bounds, AABB(-Vector3.ONE, Vector3.ONE * 2))
	expect_message("Map: bake_bounds cannot be NaN")
	map.bake_bounds = AABB(Vector3.ZERO, Vector3.INF)
