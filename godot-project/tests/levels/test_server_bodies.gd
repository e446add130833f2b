extends "../support/live.gd"
## Colliders that only the physics server knows, as terrain addons and voxel worlds make them.

var _rids := []


func _exit_tree():
	for rid in _rids:
		PhysicsServer3D.free_rid(rid)


func _body(place = Vector3.ZERO, mode = PhysicsServer3D.BODY_MODE_STATIC):
	var body = PhysicsServer3D.body_create()
	PhysicsServer3D.body_set_mode(body, mode)
	PhysicsServer3D.body_set_space(body, get_viewport().world_3d.space)
	_move(body, place)
	_rids.push_front(body)
	return body


func _move(body, place):
	var transform = Transform3D(Basis(), place)
	PhysicsServer3D.body_set_state(body, PhysicsServer3D.BODY_STATE_TRANSFORM, transform)


func _free(body):
	_rids.erase(body)
	PhysicsServer3D.free_rid(body)


func _attach(body, shape, place = Vector3.ZERO, is_disabled = false):
	PhysicsServer3D.body_add_shape(body, shape, Transform3D(Basis(), place), is_disabled)
	return shape


func _shape(kind, data = null):
	var shape = PhysicsServer3D.call(kind + "_shape_create")
	if data != null:
		PhysicsServer3D.shape_set_data(shape, data)
	_rids.append(shape)
	return shape


func _heights(side, edit = func(_heights): pass):
	var heights = PackedFloat32Array()
	heights.resize(side * side)
	edit.call(heights)
	return {width = side, depth = side, heights = heights, min_height = 0.0, max_height = 2.0}


func _quad(facing):
	var mesh = PlaneMesh.new()
	mesh.size = Vector2(12, 12)
	var faces = Transform3D(Basis(Quaternion(Vector3.UP, facing))) * mesh.get_faces()
	return _shape("concave_polygon", {faces = faces, backface_collision = false})


func test_a_pool_of_height_maps_follows_the_camera():
	var body = _body()
	var pool = range(64).map(func(_index): return _shape("heightmap"))
	for shape in pool:
		_attach(body, shape, Vector3.ZERO, true)
	await bake_bubble({bubble_radius = 40.0})
	var agent = pursuer(Vector3(0, 0.1, 0))
	agent.move_parent = false
	for center in [0, 1, 2, 40, 0]:
		# Each patch keeps its place in the pool for as long as it is wanted.
		for index in pool.size():
			PhysicsServer3D.body_set_shape_disabled(body, index, true)
		for column in range(center - 1, center + 2):
			var index = posmod(column * 7, pool.size())
			PhysicsServer3D.shape_set_data(pool[index], _heights(17))
			var place = Transform3D(Basis(Vector3.UP, PI / 2), Vector3(column * 16, 0, 0))
			PhysicsServer3D.body_set_shape_transform(body, index, place)
			PhysicsServer3D.body_set_shape_disabled(body, index, false)
		agent.get_parent().position.x = center * 16
		await catch_up()
		var found = range(-2, 3).map(func(by): return has_mesh(Vector3(16 * (center + by), 0, 0)))
		same(found, [false, true, true, true, false], "mesh round patch %d" % center)
	var baked = map.get_statistics().tiles_baked
	# Each patch is compared every two or three seconds, so a window has to hold many such rounds.
	var first = sum(await reads_in(2400))
	near(sum(await reads_in(2400)), first, first * 0.2, "reads at rest")
	same(map.get_statistics().tiles_baked, baked, "tiles baked at rest")


func test_a_huge_height_map_is_not_read_again_and_an_edit_bakes_only_its_tiles():
	var shape = _attach(_body(), _shape("heightmap", _heights(1025)))
	pursuer(Vector3(0, 0.1, 0))
	await bake_bubble({bubble_radius = 48.0})
	check(has_mesh(Vector3.ZERO))
	check((await reads_in(600)).max() < 20, "an idle tick reads it again")
	var baked = map.get_statistics().tiles_baked
	var raise = func(heights): heights[520 * 1025 + 520] = 2.0
	PhysicsServer3D.shape_set_data(shape, _heights(1025, raise))
	await catch_up()
	same(has_mesh(Vector3(8, 0, 8)), false, "mesh under the new spike")
	same(map.get_statistics().tiles_baked - baked, 1, "tiles baked for it")


func test_ground_that_comes_late_or_far_away_is_found():
	await bake()
	for place in [Vector3.ZERO, Vector3(0, 40, 0), Vector3(900, -700, 0), Vector3(-3000, 0, 3000)]:
		for shape in [_shape("heightmap", _heights(9)), _quad(Vector3.UP)]:
			var body = _body(place)
			_attach(body, shape)
			await catch_up()
			check(has_mesh(place), "no mesh at %s" % place)
			_free(body)
			_attach(_body(Vector3(50, 0, 50)), _shape("box", Vector3.ONE))
			await catch_up()
			check(not has_mesh(place), "mesh stays at %s" % place)


func test_one_sided_meshes_hide_from_their_front_only_at_any_angle():
	add(SightAccelerator.new())
	var eye = guard({position = Vector3.ZERO, fov_angle = 360.0, vertical_fov_angle = 180.0})
	var target = add(Node3D.new())
	target.add_to_group("player")
	var rng = RandomNumberGenerator.new()
	rng.seed = 1
	for trial in size_for(12, 120):
		var facing = Vector3(rng.randfn(), rng.randfn() * (trial % 2), rng.randfn()).normalized()
		var body = _body(Vector3(rng.randfn(), rng.randfn(), rng.randfn()) * 100)
		var place = (
			PhysicsServer3D.body_get_state(body, PhysicsServer3D.BODY_STATE_TRANSFORM).origin
		)
		_attach(body, _quad(facing))
		# Either engine's ray can slip between the quad's two triangles, which meet in its middle.
		place += Quaternion(Vector3.UP, facing) * Vector3.RIGHT
		for side in [1, -1]:
			eye.get_parent().position = place + facing * side * 4
			target.position = place - facing * side * 4
			await seconds(4)
			same(eye.is_target_visible(target), side < 0, "seen past %s from %d" % [facing, side])
		_free(body)


func test_shapes_that_the_server_adds_to_a_node_count_and_follow_it():
	flat()
	var host = block(Vector3(9, 0, 9), Vector3(10, 1, 10), "AnimatableBody")
	var wall_shape = _shape("box", Vector3(1, 2, 1))
	_attach(host.get_rid(), wall_shape, Vector3(-9.5, 0, -9.5))
	_attach(host.get_rid(), _shape("box", Vector3(1, 2, 1)), Vector3(0, 0, -9.5), true)
	_attach(add(StaticBody3D.new()).get_rid(), wall_shape, Vector3(-8, 0, 0))
	await bake()
	var meshes = func(): return [-8, 0, 4, 9.5].map(func(x): return has_mesh(Vector3(x, 0, 0)))
	same(meshes.call(), [false, false, true, true])
	host.position.x += 4
	await ticks(3)
	await settle()
	same(meshes.call(), [false, true, false, true], "after a move")
	PhysicsServer3D.body_remove_shape(host.get_rid(), 1)
	await catch_up()
	same(meshes.call(), [false, true, true, true], "after a removal")


func test_a_server_body_that_moves_or_changes_layers_is_followed():
	flat()
	var body = _body(Vector3.ZERO, PhysicsServer3D.BODY_MODE_KINEMATIC)
	_attach(body, _shape("box", Vector3(1, 2, 1)))
	await bake({collision_mask = 1})
	for tick in 240:
		_move(body, Vector3(tick / 20.0, 0, 0))
		await ticks()
	await ticks(3)
	await settle()
	same([0, 6, 12].map(func(x): return has_mesh(Vector3(x, 0, 0))), [true, true, false])
	for layers in [2, 1]:
		PhysicsServer3D.body_set_collision_layer(body, layers)
		await catch_up()
		same(has_mesh(Vector3(12, 0, 0)), layers == 2, "mesh with it on layers %d" % layers)


func test_server_bodies_are_found_among_thousands_of_other_shapes():
	var floor_body = _body()
	var tile = _shape("box", Vector3.ONE / 2)
	for index in 6400:
		_attach(floor_body, tile, Vector3(index % 80 - 40, -0.5, floori(index / 80.0) - 40))
	var places = [Vector3(-30, 0, -30), Vector3.ZERO, Vector3(31, 0, 12)]
	for place in places:
		_attach(_body(place), _shape("box", Vector3(1, 2, 1)))
	await bake()
	await catch_up()
	await catch_up()
	same(places.map(has_mesh), [false, false, false], "mesh in the pillars")
	var holes = range(81).filter(
		func(at): return not has_mesh(Vector3(at % 9 * 8 - 36, 0, floori(at / 9.0) * 8 - 35))
	)
	same(holes, [], "holes in the floor")
