extends "../support/stage.gd"


func variants():
	return super().filter(func(name): return "2D" not in name)


func test_a_head_shows_above_low_cover_until_it_crouches():
	ground()
	var eye = guard()
	var target = player(0, 10)
	wall(0, 9, 4, 1.3)
	await sees(eye, [target])
	var shape = target.get_node("Shape")
	shape.shape.height = 1.0
	shape.position.y = 0.5
	eye.force_update()
	same(eye.get_visible_targets(), [])
	shape.disabled = true
	add(CollisionShape3D.new(), target, {shape = box(0.5, 0.5, 1.8), position = at(0, 0, 0.9)})
	await sees(eye, [target])


func test_a_target_whose_origin_is_its_centre():
	ground()
	var eye = guard()
	var target = player(0, 10)
	target.position.y = 0.9
	target.get_node("Shape").position.y = 0
	await sees(eye, [target])
	same(eye.get_visibility(target), 1.0)
	wall(0, 9, 4, 1.85)
	await sees(eye, [])


func test_a_point_on_the_floor_is_not_hidden_by_it():
	ground()
	var eye = guard({sample_offsets = [Vector3.ZERO]})
	await sees(eye, [player(0, 10)])


func test_a_vertical_angle_tests_pitch_apart_from_yaw():
	var eye = guard({sample_offsets = [Vector3.ZERO]})
	var target = player(0, 5)
	target.position.y = 1.6 + 5
	await sees(eye, [target])
	eye.vertical_fov_angle = 60
	await sees(eye, [])
	same(eye.explain(target), "45° above or below the axis, limit 30°")
	target.position = at(8, 5, 6.6)
	await sees(eye, [target], "58° of yaw and 28° of pitch")
	eye.vertical_fov_angle = 0
	await sees(eye, [], "62° off the axis")


func test_an_eye_at_the_feet_gets_a_setup_warning():
	player(0, 5)
	var eye = guard()
	same(eye.get_setup_warnings().size(), 0)
	eye.position.y = 0
	contains(eye.get_setup_warnings(), "Move it up to eye height")
