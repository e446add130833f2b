extends "desk.gd"


func _press_bake(suffix):
	var button = get_tree().root.find_child("ProwlBake" + suffix, true, false)
	check(button.is_visible_in_tree(), "the button is hidden")
	var pixel = button.get_global_rect().get_center()
	await _send(InputEventMouseMotion.new(), {position = pixel, global_position = pixel})
	for pressed in [true, false]:
		var properties = {
			position = pixel, global_position = pixel, button_index = 1, pressed = pressed
		}
		await _send(InputEventMouseButton.new(), properties, 1)
	return button


func test_the_button_bakes_a_whole_level_in_one_step_to_undo():
	await new_scene("baked", Node3D.new())
	block(Vector3(90, 1, 90), Vector3.DOWN / 2)
	var wall = block(Vector3(9, 3, 1), Vector3(36, 1.5, 36))
	var map = place(PursuitMap.new(), {name = "Map", bubble_radius = 10.0})
	await select(map)
	await _press_bake("3D")
	await until(func(): return map.baked_data != null, PATIENCE, "the bake")
	same([map.baked_data.get_tile_count() >= 36, map.bubble_radius], [true, 10.0])
	await undo()
	same(map.baked_data, null)
	await redo()
	contains(await save(), 'type="PursuitBake"')

	var bake = map.baked_data
	var before = bake.data
	ResourceSaver.save(bake, "res://baked_level.res")
	bake.take_over_path("res://baked_level.res")
	wall.position.x = -36
	var button = await _press_bake("3D")
	await until(func(): return bake.data != before, PATIENCE, "the second bake")
	await save()
	same([map.baked_data, button.button_pressed], [bake, false])
	check(ResourceLoader.load(bake.resource_path, "", 0).data == bake.data, "the file is stale")
	await select(wall)
	check(not button.is_visible_in_tree())


func test_the_button_bakes_in_2d():
	await new_scene("baked_2d", Node2D.new())
	place(CollisionShape2D.new(), {shape = CircleShape2D.new()}, place(StaticBody2D.new()))
	var map = place(PursuitMap2D.new())
	await select(map)
	await _press_bake("2D")
	await until(func(): return map.baked_data != null, PATIENCE, "the bake")
	same(map.baked_data.get_tile_count(), 4)


func test_the_button_bakes_a_side_view():
	await new_scene("baked_side", Node2D.new())
	place(CollisionShape2D.new(), {shape = RectangleShape2D.new()}, place(StaticBody2D.new()))
	var map = place(PlatformerMap2D.new())
	await select(map)
	await _press_bake("2D")
	await until(func(): return map.baked_data != null, PATIENCE, "the bake")
	same(map.baked_data.get_tile_count(), 2)
