extends "../support/stage.gd"


func test_range_and_angle():
	var eye = guard()
	var target = player(0, 14)
	await sees(eye, [target])
	target.position = at(0, 16)
	await sees(eye, [])
	contains(eye.explain(target), "away, range 15 m" if is_3d else "away, range 300 px")
	target.position = at(10, 3.25)
	await sees(eye, [])
	contains(eye.explain(target), "72° off axis, limit 60°" if is_3d else "70° off axis, limit 60°")
	target.position = at(0, -5)
	eye.fov_angle = 360
	await sees(eye, [target])


func test_a_rotated_guard():
	var eye = guard()
	var ahead = player(0, 8)
	var beside = player(8, 0)
	await sees(eye, [ahead])
	turn_right(eye.get_parent(), 90)
	await sees(eye, [beside])


func test_a_scaled_guard_keeps_its_range_and_angle():
	var eye = guard()
	var inside = player(5, 13)
	player(0, 16.5)
	player(10, 4)
	for factor in [0.25, 2.0]:
		eye.get_parent().scale = Vector3.ONE * factor if is_3d else Vector2.ONE * factor
		await sees(eye, [inside])
	eye.scale = Vector3(5, 1, 0.2) if is_3d else Vector2(0.2, 5)
	await sees(eye, [inside])


func test_lose_range_keeps_only_a_detected_target():
	var eye = guard({lose_range = 20.0 * metre})
	var target = player(0, 18)
	await sees(eye, [])
	for step in [[14, [target]], [19, [target]], [21, []], [19, []]]:
		target.position = at(0, step[0])
		await sees(eye, step[1], "at %d m" % step[0])


func test_near_range_ignores_the_angle_but_not_walls():
	var eye = guard({near_range = 3.0 * metre})
	var close = player(0, -2)
	player(4, -2)
	await sees(eye, [close])
	wall(0, -1)
	await sees(eye, [])


func test_several_targets_come_nearest_first():
	var eye = guard()
	var middle = player(-4, 7)
	var far = player(0, 12)
	var close = player(3, 3)
	await sees(eye, [close, middle, far])
	var lost = record(eye.target_lost)
	middle.position = at(0, -9)
	await sees(eye, [close, far])
	same(lost, [middle])


func test_points():
	var eye = guard()
	wall(0, 5, 2)
	await ticks(2)
	check(eye.can_see_point(at(4, 8, 1)))
	check(not eye.can_see_point(at(0, 8, 1)), "behind the wall")
	check(not eye.can_see_point(at(0, -2, 1)), "behind the guard")
	check(not eye.can_see_point(nowhere))
	check(eye.can_see_point(at(0, 4.8, 1)), "on the wall")


func test_sample_offsets_are_in_the_targets_space():
	var eye = guard({sample_offsets = [at(3, 0, 1)]})
	var target = player(0, 17)
	await sees(eye, [])
	turn_right(target, 90)
	await sees(eye, [target])


func test_a_node_without_shapes_is_its_origin():
	var eye = guard()
	var marker = add(make("Marker"), self, {position = at(0, 14.9, 1.6)})
	marker.add_to_group("player")
	await sees(eye, [marker])
	marker.position = at(0, 15.1, 1.6)
	await sees(eye, [])


func test_the_last_seen_position_is_from_real_sight():
	var eye = guard({min_lost_time = 0.5})
	var target = player(1, 8)
	same(eye.get_last_seen_position(target), nowhere)
	await sees(eye, [target])
	target.position = at(0, -8)
	await sees(eye, [target])
	await seconds(1)
	check(not eye.is_target_visible(target))
	same(eye.get_last_seen_position(target), at(1, 8))
