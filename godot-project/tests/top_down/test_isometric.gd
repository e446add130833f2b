extends "tiles.gd"
## With a ground scale, what is a circle on the ground is an ellipse on screen.


func _enter_tree():
	ProwlServer.ground_scale = Vector2(1, 0.5)


func test_a_range_and_an_angle():
	var eye = add(FovDetector2D.new(), self, {fov_angle = 90, detection_range = 200})
	var display = add(FovDisplay2D.new(), eye)
	await ticks(2)
	same([Vector2(100, 45), Vector2(100, 55)].map(eye.can_see_point), [true, false])
	eye.rotation = PI / 2
	await ticks(2)
	same([Vector2(0, 95), Vector2(0, 105)].map(eye.can_see_point), [true, false])
	for corner in display.polygon.slice(1):
		near((display.to_global(corner) * Vector2(1, 2)).length(), 200.0, 0.01)


func test_a_noise_and_a_radius():
	var ear = add(HearingDetector2D.new(), self, {position = Vector2(0, -300)})
	var heard = record(ear.noise_heard)
	solid(box(Vector2(100, 40)), Vector2.ZERO)
	await start()
	for offset in [Vector2(90, 0), Vector2(0, 55), Vector2(0, 45)]:
		ProwlServer.make_noise_at(ear, ear.position + offset, 100.0)
	same(heard, [Vector2(90, -300), Vector2(0, -255)])
	near(map.get_closest_point(Vector2(0, 19)), Vector2(0, 26), 0.01)
	near(map.get_closest_point(Vector2(49, 0)), Vector2(62, 0), 0.01)
	near(map.find_path(Vector2(200, 0), Vector2(200, 50)).length, 100.0, 0.01)
	ProwlServer.ground_scale = Vector2.ONE
	await ticks(4)
	near(map.get_closest_point(Vector2(0, 19)), Vector2(0, 32), 0.01)
	expect_message("ground_scale needs both parts to be from 0.05 to 1")
	ProwlServer.ground_scale = Vector2(1, 0)


func test_a_door_in_a_slanted_wall():
	var frame = add(Node2D.new(), self, {rotation = atan(0.5)})
	for side in [-1, 1]:
		solid(box(Vector2(4000, 10)), Vector2(side * 2024, 0), StaticBody2D, frame)
	var door = add(DOOR.instantiate(), frame, {locked = true})
	await start({bake_bounds = Rect2(-300, -300, 600, 600)})
	check(not is_open(Vector2(0, -80), Vector2(0, 80)))
	door.locked = false
	var agent = walker(Vector2(0, -80), {target_position = Vector2(0, 80)}, 6.0)
	await until(agent.is_target_reached, 4)
