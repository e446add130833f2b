extends "../support/stage_3d.gd"
## Where Godot's releases, or its physics engines, put things in ways of their own.


func _enter_tree():
	ProwlServer.deterministic = true


func _exit_tree():
	ProwlServer.deterministic = false


func _baked_map():
	var map = add(PursuitMap.new(), self, {bake_bounds = AABB(-Vector3.ONE * 12, Vector3.ONE * 24)})
	await until(map.is_ready)
	return map


func test_a_world_boundary_is_where_the_physics_engine_has_it():
	for plane in [Plane(Vector3.UP, 2), Plane(Vector3.UP, -3), Plane(Vector3(0, 2, 0.4), 4)]:
		var shape = WorldBoundaryShape3D.new()
		shape.plane = plane
		var body = solid("StaticBody", shape, Vector3.ZERO)
		var map = await _baked_map()
		var ray = PhysicsRayQueryParameters3D.create(Vector3(1, 9, 1), Vector3(1, -9, 1))
		var ground_at = body.get_world_3d().direct_space_state.intersect_ray(ray).position
		near(map.get_closest_point(ground_at), ground_at, 0.25, "the mesh for %s" % plane)
		map.free()
		body.free()


func test_a_cell_shows_in_a_large_octant_on_either_side_of_zero():
	block(Vector3(-12, -1, -12), Vector3(12, 0, 12))
	var library = MeshLibrary.new()
	library.create_item(0)
	library.set_item_shapes(0, [box(1, 1, 4), Transform3D()])
	var grids = {}
	for side in [1, -1]:
		var settings = {mesh_library = library, cell_size = Vector3.ONE, cell_octant_size = 16}
		grids[side] = add(GridMap.new(), self, settings)
		# So many cells that they are compared chunk by chunk, all at the far end of their octants.
		for index in 600:
			var cell = Vector3i(15 if side > 0 else -16, index % 3, index / 3 - 100)
			grids[side].set_cell_item(cell, 0)
	var map = await _baked_map()
	await seconds(2)
	for side in grids:
		check(map.is_line_walkable(Vector3(side, 0, 4.5), Vector3(8 * side, 0, 4.5)))
		grids[side].set_cell_item(Vector3i(4 * side, 0, 4), 0)
	var is_open = func(side):
		return map.is_line_walkable(Vector3(side, 0, 4.5), Vector3(8 * side, 0, 4.5))
	await until(func(): return not grids.keys().any(is_open), 4.0, "both new cells")
