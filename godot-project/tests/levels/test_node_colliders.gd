extends "../support/live.gd"
## CSG, GridMaps and odd shapes, and games that edit them or answer the tree's signals.


func _grid(half, layers = 1, cell = 2.0):
	var library = MeshLibrary.new()
	library.create_item(0)
	library.set_item_shapes(0, [box(cell, cell, cell), Transform3D()])
	var grid = GridMap.new()
	for x in range(-half, half):
		for z in range(-half, half):
			for y in layers:
				grid.set_cell_item(Vector3i(x, -1 - y, z), 0)
	return add(grid, self, {mesh_library = library, cell_size = Vector3.ONE * cell})


func _csg(size, place, parent = self):
	return add(CSGBox3D.new(), parent, {size = size, position = place, use_collision = true})


func test_a_csg_wall_at_any_angle_is_baked_once():
	_csg(Vector3(30, 1, 30), Vector3(0, -0.5, 0))
	var turned = _csg(Vector3(12, 3, 0.5), Vector3(-6, 1.5, -6))
	await bake()
	for degrees in [30, 45, 77, 200]:
		turned.rotation_degrees.y = degrees
		await catch_up()
		var baked = map.get_statistics().tiles_baked
		same(has_mesh(turned.transform * Vector3(5, -1.5, 0)), false, "mesh in the wall")
		check((await reads_in(300)).max() < 12, "the ticks are not at rest")
		same(map.get_statistics().tiles_baked, baked, "tiles baked at rest")


func test_a_doorway_that_is_cut_out_of_csg_opens_and_shuts():
	flat(6)
	var across = _csg(Vector3(12, 3, 0.5), Vector3(0, 1.5, 0))
	await bake()
	var is_open = func():
		var path = map.find_path(Vector3(0, 0, 4), Vector3(0, 0, -4))
		return path.status == PursuitPath.Status.COMPLETE
	same(is_open.call(), false)
	var hole = _csg(Vector3(2, 2.9, 1), Vector3(3, -0.2, 0), across)
	hole.operation = CSGShape3D.OPERATION_SUBTRACTION
	await ticks(3)
	await settle()
	same(is_open.call(), true, "with a doorway")
	hole.hide()
	await catch_up()
	same(is_open.call(), false, "with it hidden")
	across.use_collision = false
	await catch_up()
	same(is_open.call(), true, "without collision")


func test_a_thick_grid_map_has_no_holes():
	_grid(24, 6, 1.0)
	await bake()
	var place = func(at): return Vector3(at % 11 * 4 - 20, 0, floori(at / 11.0) * 4 - 20)
	same(range(121).map(place).filter(func(at): return not has_mesh(at)), [], "holes")


func test_a_grid_map_edit_costs_the_same_at_ten_times_the_area():
	var costs = []
	pursuer(Vector3(-3, 0.1, -3))
	for half in [32, 101]:
		var grid = _grid(half)
		await bake_bubble({bubble_radius = 16.0})
		await seconds(4)
		var baked = map.get_statistics().tiles_baked
		grid.set_cell_item(Vector3i(2, 0, 2), 0)
		costs.append((await reads_in(240)).max())
		await settle()
		same(has_mesh(Vector3(5, 0, 5)), false, "mesh in the new cell")
		same(map.get_statistics().tiles_baked - baked, 1, "tiles baked for it")
		map.free()
		grid.free()
	check(costs[1] <= 2 * costs[0], "the busiest ticks read %s" % [costs])


func test_every_kind_of_edit_of_a_small_grid_map_is_followed():
	await _edit_in_every_way(_grid(6))


func test_every_kind_of_edit_of_a_large_grid_map_is_followed():
	await _edit_in_every_way(_grid(6, 5))


func test_a_grid_map_that_is_built_anew_in_play_is_followed():
	for octant in [8, 1024]:
		var grid = _grid(16)
		grid.cell_octant_size = octant
		await bake()
		grid.clear()
		for index in 60 * 60:
			grid.set_cell_item(Vector3i(index % 60 - 100, -1, floori(index / 60.0) - 30), 0)
		await catch_up()
		await catch_up()
		var places = [Vector3.ZERO, Vector3(-198, 0, -58), Vector3(-140, 0, 0), Vector3(-82, 0, 58)]
		same(places.map(has_mesh), [false, true, true, true], "mesh with octants of %d" % octant)
		map.free()
		grid.free()


func _edit_in_every_way(grid):
	var shape = grid.mesh_library.get_item_shapes(0)[0]
	await bake()
	var edits = [
		[func(): grid.set_cell_item(Vector3i(200, 30, -90), 0), Vector3(401, 62, -179)],
		[func(): shape.size.y = 4.0, Vector3(3, 1, 3)],
		[
			func(): grid.mesh_library.set_item_shapes(0, [box(2, 2, 6), Transform3D()]),
			Vector3(3, 2, 3)
		],
		[func(): grid.cell_center_y = false, Vector3(3, 1, 3)],
		[func(): grid.position.y = 7, Vector3(3, 8, 3)],
		[func(): grid.cell_octant_size = 3, Vector3(3, 8, 3)],
		[func(): grid.set_cell_item(Vector3i(7, -1, 0), 0, 16), Vector3(15, 8, 1)],
	]
	for index in edits.size():
		edits[index][0].call()
		await catch_up()
		check(has_mesh(edits[index][1]), "edit %d does not show" % index)
	grid.set_cell_item(Vector3i(-40, -1, 0), 0)
	map.invalidate(AABB(Vector3(-80, 0, 0), Vector3(2, 9, 2)))
	await settle()
	check(has_mesh(Vector3(-79, 8, 1)), "invalidate does not show a new cell")
	grid.collision_layer = 0
	await catch_up()
	same(map.get_tile_count(), 0, "tiles without collision")


func test_flat_convex_and_one_sided_floors_get_mesh_on_their_front():
	var plane = PlaneMesh.new()
	plane.size = Vector2(8, 8)
	solid("StaticBody", plane.create_convex_shape(), Vector3.ZERO)
	solid("StaticBody", plane.create_trimesh_shape(), Vector3(10, 0, 0))
	solid("StaticBody", plane.create_trimesh_shape(), Vector3(20, 0, 0)).rotate_x(PI)
	await bake()
	same([0, 10, 20].map(func(x): return has_mesh(Vector3(x, 0, 0))), [true, true, false])


## A CollisionShape3D would complain of the thread itself, so the bodies own their shapes directly.
func test_a_shape_that_is_resized_on_a_worker_is_followed():
	flat()
	var shape = box(2, 2, 6)
	var bodies = [StaticBody3D.new(), CharacterBody3D.new()]
	for body in bodies:
		body.shape_owner_add_shape(body.create_shape_owner(body), shape)
	add(bodies[0], self, {position = Vector3(0, 0, 8)})
	add(bodies[1], self, {position = at(0, 8, 3)}).add_to_group("player")
	var eye = guard()
	await bake()
	var task = WorkerThreadPool.add_task(shape.set_size.bind(Vector3(12, 6, 2)))
	# The main thread keeps out of the physics server meanwhile.
	WorkerThreadPool.wait_for_task_completion(task)
	await sees(eye, [bodies[1]])
	await settle()
	same(has_mesh(Vector3(5, 0, 8)), false, "mesh in the longer wall")


func test_handlers_of_node_added_may_ask_anything():
	flat()
	block(Vector3(4, 0, 4), Vector3(6, 2, 6)).collision_layer = 4
	var eye = guard()
	player(0, 8)
	await bake({collision_mask = 1})
	var answers = []
	var ask = func(_node):
		map.invalidate(AABB(Vector3.ZERO, Vector3.ONE))
		answers.append([map.get_closest_point(Vector3.ONE), eye.can_see_point(Vector3(1, 1, -5))])
	get_tree().node_added.connect(ask)
	map.collision_mask = 5
	await settle()
	add(SightAccelerator.new())
	await ticks(5)
	get_tree().node_added.disconnect(ask)
	check(answers.size() >= 3, "the watchers were not added")
	check(answers.all(func(answer): return answer[1]), answers)
	same(has_mesh(Vector3(5, 0, 5)), false, "mesh in the crate")


func test_a_perception_target_that_replaces_another_counts():
	var eye = guard()
	var target = player(0, 8)
	var old = add(PerceptionTarget.new(), target)
	await sees(eye, [target])
	old.queue_free()
	var hiding = add(PerceptionTarget.new(), target, {visibility = 0.0})
	await sees(eye, [], "with the new one")
	var newest = add(PerceptionTarget.new(), target)
	await sees(eye, [target], "with two")
	newest.free()
	await sees(eye, [], "with the older of the two")
	hiding.free()
	await sees(eye, [target], "with none")


func test_a_flanker_uses_an_agent_that_replaces_another():
	flat()
	block(Vector3(-5, 0, -0.25), Vector3(5, 3, 0.25))
	await bake()
	var old = pursuer(Vector3(0, 0, 4))
	var flanker = add(FlankTactic.new(), old.get_parent(), {flank_strength = 0.0})
	await ticks(3)
	old.queue_free()
	add(PursuitAgent.new(), old.get_parent())
	await ticks(3)
	flanker.target_position = Vector3(0, 0, -4)
	await until(flanker.is_target_reached, 15.0, "its arrival")
