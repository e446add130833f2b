extends "desk.gd"
## Each drag ends within a pixel of its goal, which is some centimetres here.


## Drags, then checks the value, that undo brings back the old one and that redo repeats it.
func tune(node, property, from, to, expected, tolerance = 0.06):
	var old = node.get(property)
	await drag(from, to)
	near(node.get(property), expected, tolerance, property)
	var dragged = node.get(property)
	await undo()
	same(node.get(property), old, property + " after undo")
	await redo()
	same(node.get(property), dragged, property + " after redo")


## The names of the properties that the saved scene holds for a node.
func stored(node):
	var state = ResourceLoader.load(scene.scene_file_path, "", 0).get_state()
	for index in state.get_node_count():
		if state.get_node_name(index) == node.name:
			var name_at = func(slot): return String(state.get_node_property_name(index, slot))
			return range(state.get_node_property_count(index)).map(name_at)


func test_a_cone_on_a_turned_and_scaled_guard():
	await new_scene("cone", Node3D.new())
	block(Vector3(30, 1, 30), Vector3(0, -0.5, 0))
	block(Vector3(0.5, 3, 3), Vector3(-5, 1.5, 3))
	var guard = place(Node3D.new(), {name = "Guard", rotation = Vector3.UP * PI / 2})
	guard.scale *= 2
	var eye = await create("FovDetector", guard)
	eye.position.y = 0.8
	var pivot = Vector3(0, 1.6, 0)
	var edge = func(angle):
		return pivot + Vector3.LEFT.rotated(Vector3.UP, deg_to_rad(angle / 2)) * 7
	await look(Vector3(-6, 15, 9), Vector3(-6, 0, 0))
	await tune(eye, "detection_range", pivot + Vector3.LEFT * 15, pivot + Vector3.LEFT * 10, 10.0)
	await tune(eye, "fov_angle", edge.call(120.0), edge.call(70.0), 70.0, 1.0)
	await tune(eye, "fov_angle", edge.call(-70.0), edge.call(-100.0), 100.0, 1.0)
	await picture("editor_cone")
	var kept = eye.detection_range
	var far = pivot + Vector3.LEFT * 13
	await drag(pivot + Vector3.LEFT * kept, far, click.bind(far, MOUSE_BUTTON_RIGHT))
	same(eye.detection_range, kept, "the range after a cancelled drag")
	await save()
	same(stored(eye), ["fov_angle", "detection_range", "transform"])
	same(scene.get_child_count(), 3)

	EditorInterface.reload_scene_from_path(scene.scene_file_path)
	await frames(10)
	same(scene.get_node("Guard/FovDetector").detection_range, kept, "the range after reopening")


func test_a_cone_in_2d():
	await new_scene("cone_2d", Node2D.new())
	var eye = await create("FovDetector2D")
	eye.position = Vector2(100, 250)
	eye.scale *= 3
	await frames()
	var edge = func(angle): return eye.position + Vector2.from_angle(deg_to_rad(angle / 2)) * 175
	await tune(eye, "detection_range", Vector2(400, 250), Vector2(350, 280), 250.0, 1.0)
	await tune(eye, "fov_angle", edge.call(90.0), edge.call(130.0), 130.0, 1.0)
	await tune(eye, "fov_angle", edge.call(-130.0), edge.call(-60.0), 60.0, 1.0)
	await drag(Vector2(350, 250), Vector2(200, 250), press.bind(KEY_ESCAPE))
	near(eye.detection_range, 250.0, 1.0, "the range after a cancelled drag")
	same(eye.position, Vector2(100, 250), "the node's position")
	await save()
	same(stored(eye), ["fov_angle", "detection_range", "position", "scale"])


func test_ledge_heights_and_vine_limbs():
	await new_scene("climbing", Node3D.new())
	block(Vector3(8, 1, 8), Vector3(0, -0.5, 0))
	block(Vector3(6, 1.4, 2), Vector3(0, 0.7, -1.6))
	var ledge = await create("LedgeDetector")
	await look(Vector3(3.5, 2.5, 3), Vector3(0, 1.2, -0.5))
	var at = func(height): return Vector3(0, height, -ledge.reach)
	await tune(ledge, "max_height", at.call(ledge.max_height), at.call(1.8), 1.8)
	await tune(ledge, "min_height", at.call(ledge.min_height), at.call(0.9), 0.9)
	await tune(ledge, "reach", at.call(0), Vector3(0, 0, -1.5), 1.5)
	await until(func(): return ledge.get_rejection() == 0, PATIENCE, "a ledge in the preview")

	var vines = await create("VineClimber")
	for limb in ["left_hand", "right_hand", "left_foot", "right_foot"]:
		var goal = vines.get(limb) * 1.5
		await tune(vines, limb, vines.get(limb), goal, goal)
	await save()
	same(stored(ledge), ["min_height", "max_height", "reach"])
	same(stored(vines), ["left_hand", "right_hand", "left_foot", "right_foot"])


func test_bake_bounds_with_the_navmesh_following():
	await new_scene("bounds", Node3D.new())
	block(Vector3(20, 1, 20), Vector3(0, -0.5, 0))
	var map = await create("PursuitMap")
	var before = AABB(Vector3(-3, -1, -3), Vector3(6, 2, 6))
	map.bake_bounds = before
	await look(Vector3(3, 9, 11), Vector3(-1, 0, 0))
	await until(func(): return map.is_ready() and not map.is_baking(), PATIENCE, "the preview")
	var reaches = func(x): return absf(map.get_closest_point(Vector3(x, 0, 0)).x - x) < 0.1
	check(not reaches.call(5) and not reaches.call(-5))
	for side in [1, -1]:
		var follows = until.bind(reaches.bind(5 * side), PATIENCE, "the preview of the drag")
		await drag(Vector3(3 * side, 0, 0), Vector3(6 * side, 0, 0), follows)
	near(map.bake_bounds.position, Vector3(-6, -1, -3), 0.06, "position")
	near(map.bake_bounds.end, Vector3(6, 1, 3), 0.06, "end")
	await save()
	same(stored(map), ["bake_bounds"])
	await undo()
	await undo()
	same(map.bake_bounds, before, "after undo")


func test_terrain_ladder_and_link_with_the_navmesh_following():
	await new_scene("pursuit", Node3D.new())
	block(Vector3(20, 1, 20), Vector3(0, -0.5, 0))
	block(Vector3(4, 3, 4), Vector3(-5, 1.5, -3))
	var map = await create("PursuitMap")
	map.show_debug = true
	await look(Vector3(3, 9, 11), Vector3(-1, 0, 0))
	await until(map.is_ready, PATIENCE, "the preview")

	var terrain = await create("PursuitTerrain")
	var is_rough = func(): return map.get_terrain_at(Vector3(4, 0, 0)) == &"rough"
	check(not is_rough.call())
	var follows = until.bind(is_rough, PATIENCE, "the preview of the drag")
	await drag(Vector3(2, 0, 0), Vector3(5, 0, 0), follows)
	near(terrain.size, Vector3(7, 4, 4), 0.06, "size")
	near(terrain.position.x - terrain.size.x / 2, -2.0, 1e-4, "the opposite face")
	await undo()
	same([terrain.size, terrain.position], [Vector3(4, 4, 4), Vector3.ZERO], "after undo")
	await until(func(): return not is_rough.call(), PATIENCE, "the preview of the undo")

	var ladder = await create("PursuitLadder")
	ladder.position = Vector3(-5, 0, -0.9)
	await frames()
	var rung = func(height): return ladder.position + Vector3.UP * height
	await tune(ladder, "length", rung.call(5), rung.call(3.5), 3.5)

	var link = await create("PursuitLink")
	await tune(link, "end_position", Vector3.ZERO, Vector3(-4, 3, -3), Vector3(-4, 3, -3), 0.1)
	await tune(link, "start_position", Vector3.ZERO, Vector3(3, 0, 4), Vector3(3, 0, 4), 0.1)
	await picture("editor_link")
	await select(scene)
	await click(rung.call(3.2))
	same(EditorInterface.get_selection().get_selected_nodes(), [ladder], "what a click selects")
	await save()
	same(stored(map), ["show_debug"])
	same(stored(terrain), [])
	same(stored(ladder), ["length", "transform"])
	same(stored(link), ["start_position", "end_position"])


func test_a_route_is_drawn_as_it_is_walked_and_a_broken_leg_is_named():
	await new_scene("route", Node3D.new())
	block(Vector3(20, 1, 16), Vector3(0, -0.5, 0))
	block(Vector3(1, 2, 7), Vector3(0, 1, 2))
	block(Vector3(3, 2, 3), Vector3(6, 1, -4))
	var map = await create("PursuitMap")
	var route = await create("ProwlRoute")
	for position in [Vector3(-6, 0, -4), Vector3(6, 2, -4), Vector3(5, 0, 4)]:
		place(ProwlWaypoint.new(), {position = position, name = "Stop"}, route)
	var waypoint = await create("ProwlWaypoint", route)
	waypoint.position = Vector3(-5, 0, 4)
	waypoint.wait_time = 2
	await look(Vector3(0, 13, 11), Vector3.ZERO)
	await until(map.is_ready, PATIENCE, "the preview")
	var rim = func(degrees):
		return waypoint.position + Vector3.FORWARD.rotated(Vector3.DOWN, deg_to_rad(degrees)) * 1.4
	await tune(waypoint, "look_around", rim.call(0), rim.call(60), 120.0, 5.0)
	await until(func(): return route.get_setup_warnings(), PATIENCE, "the warning")
	contains(route.get_setup_warnings()[0], "no way from Stop to")
	await frames(30)
	await picture("editor_route")
	await save()
	same([stored(route), stored(map)], [[], []])


func test_a_door_and_an_obstacle():
	await new_scene("fixtures", Node3D.new())
	var door = await create("PursuitDoor")
	await look(Vector3(2, 3, 7), Vector3(1, 1, 0))
	await tune(door, "size", Vector3(0, 2.2, 0), Vector3(0, 3, 0), Vector3(1.4, 3, 0.3))
	var obstacle = await create("PursuitObstacle")
	obstacle.radius = 2.0
	await frames()
	await tune(obstacle, "radius", Vector3(2, 0, 0), Vector3(3, 0, 0), 3.0)


func test_a_side_view_is_drawn_while_it_is_painted():
	await new_scene("side_view", Node2D.new())
	var tiles = TileSet.new()
	tiles.tile_size = Vector2i(32, 32)
	tiles.add_physics_layer()
	var atlas = TileSetAtlasSource.new()
	var picture = Image.create(32, 32, false, Image.FORMAT_RGB8)
	picture.fill(Color.SLATE_GRAY)
	atlas.texture = ImageTexture.create_from_image(picture)
	atlas.texture_region_size = tiles.tile_size
	tiles.add_source(atlas, 0)
	atlas.create_tile(Vector2i.ZERO)
	var square = [Vector2(-16, -16), Vector2(16, -16), Vector2(16, 16), Vector2(-16, 16)]
	var data = atlas.get_tile_data(Vector2i.ZERO, 0)
	data.set("physics_layer_0/polygon_0/points", PackedVector2Array(square))
	var layer = place(TileMapLayer.new(), {tile_set = tiles})
	var map = await create("PlatformerMap2D")
	map.show_debug = true
	var middle = Vector2(200, 150)
	for trial in [["PlatformerLadder2D", "length", 96], ["LedgeDetector2D", "max_height", 70]]:
		var node = await create(trial[0])
		node.position = middle
		await frames()
		var handle = middle + Vector2(node.get("reach") if "reach" in node else 0, -trial[2])
		await tune(node, trial[1], handle, handle + Vector2.UP * 20, trial[2] + 20.0, 2.0)
	await select(layer)
	for cell in [Vector2i(2, 8), Vector2i(6, 7), Vector2i(10, 5)]:
		layer.set_cell(cell, 0, Vector2i.ZERO)
		var path_to = func(): return map.find_path(Vector2(80, 256), Vector2(cell) * 32).status
		await until(func(): return path_to.call() == PursuitPath2D.COMPLETE, PATIENCE, "the arc")


func test_pursuit_in_2d_with_the_navmesh_and_a_cone_showing():
	await new_scene("top_down", Node2D.new())
	var map = await create("PursuitMap2D")
	map.bake_bounds = Rect2(40, 40, 400, 300)
	map.show_debug = true
	await until(map.is_ready, PATIENCE, "the preview")
	await drag(Vector2(440, 190), Vector2(500, 190))
	near(map.bake_bounds.size, Vector2(460, 300), 1.0, "the bounds")
	var middle = Vector2(200, 150)
	for trial in [
		["PursuitTerrain2D", "size", Vector2(64, 0), Vector2(100, 0), Vector2(164, 128)],
		["PursuitDoor2D", "size", Vector2(24, 0), Vector2(40, 0), Vector2(80, 10)],
		["PursuitObstacle2D", "radius", Vector2(16, 0), Vector2(30, 0), 30.0],
		["PursuitLink2D", "end_position", Vector2.ZERO, Vector2(90, 120), Vector2(90, 120)],
	]:
		var node = await create(trial[0])
		node.position = middle
		await frames()
		await tune(node, trial[1], middle + trial[2], middle + trial[3], trial[4], 2.0)
	var cone = await create(
		"FovDisplay2D", place(FovDetector2D.new(), {position = Vector2(60, 260)})
	)
	await until(func(): return cone.polygon.size() > 9, PATIENCE, "the cone")
	await save()
	same(stored(cone), ["color"])
	await until(func(): return cone.polygon.size() > 9, PATIENCE, "the cone after saving")
