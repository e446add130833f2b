extends "../support/stage.gd"


func test_a_wall_blocks_on_the_mask_only():
	var eye = guard()
	var target = player(0, 10)
	var crate = wall(0, 5)
	crate.name = "Crate"
	await sees(eye, [])
	same(eye.explain(target), "blocked by /root/Test/Crate")
	same(eye.get_visibility(target), 0.0)
	eye.occlusion_mask = ~1
	await sees(eye, [target])
	eye.occlusion_mask = 1
	await sees(eye, [])
	eye.occlusion_enabled = false
	await sees(eye, [target])
	same(eye.explain(target), "in sight, 3 of 3 points")


func test_other_characters_block_and_areas_do_not():
	var eye = guard()
	var target = player(0, 10)
	solid("Area", box(4, 1, 8), at(0, 5))
	await sees(eye, [target])
	var bystander = character(0, 1.2)
	await sees(eye, [])
	bystander.free()
	await sees(eye, [target])


func test_the_carriers_and_the_targets_descendants_do_not_block():
	var eye = guard()
	var target = player(0, 10)
	wall(0, 1, 4, 4, eye.get_parent())
	wall(0, -1, 4, 4, target)
	await sees(eye, [target])


func test_a_detector_never_sees_its_carrier():
	var eye = guard({fov_angle = 360.0, target_mask = 1})
	eye.get_parent().add_to_group("player")
	eye.targets = [eye.get_parent()]
	await sees(eye, [])
	contains(eye.explain(eye.get_parent()), "carries the detector")


func test_a_plain_static_body_is_no_carrier():
	var eye = guard()
	var target = player(0, 10)
	eye.reparent(wall(0, 2))
	await sees(eye, [])
	var door = solid("AnimatableBody", box(4, 0.4, 8), at(0, 2))
	var old_wall = eye.get_parent()
	eye.reparent(door)
	old_wall.free()
	await sees(eye, [target])


func test_an_eye_sees_out_of_its_housing():
	var eye = guard()
	var target = player(0, 10)
	solid("StaticBody", box(2, 2, 6), at(0, 0))
	await sees(eye, [target])


func test_an_exception_neither_blocks_nor_is_seen():
	var eye = guard()
	var target = player(0, 10)
	var glass = wall(0, 5)
	eye.add_exception(glass)
	await sees(eye, [target])
	eye.add_exception(target)
	await sees(eye, [])
	eye.remove_exception(target)
	await sees(eye, [target])
	eye.remove_exception(glass)
	await sees(eye, [])


func test_a_marker_on_a_character_is_not_hidden_by_it():
	var eye = guard()
	var marker = add(make("Marker"), character(0, 10), {position = at(0, 0, 1)})
	marker.add_to_group("player")
	await sees(eye, [marker])


func test_part_of_a_target_is_enough():
	var eye = guard()
	var target = player(0, 10)
	if is_3d:
		wall(0, 9, 4, 1.3)
	else:
		wall(-1.9, 9)
	await sees(eye, [target])
	near(eye.get_visibility(target), 1.0 / 3.0, 1e-6)


func test_a_ray_cast_child_supplies_the_mask():
	var eye = guard()
	var target = player(0, 10)
	wall(0, 5)
	var ray = add(make("RayCast"), eye, {collision_mask = 2})
	await sees(eye, [target])
	var listed = eye.get_property_list().filter(func(p): return p.name == "occlusion_mask")
	check(listed[0].usage & PROPERTY_USAGE_READ_ONLY, "the Inspector shows it as overridden")
	ray.collision_mask = 1
	await sees(eye, [])
	ray.collision_mask = 2
	ray.free()
	await sees(eye, [])
