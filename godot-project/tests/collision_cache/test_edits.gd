extends "../support/stage.gd"
## Each kind of edit shows in the collision cache as soon as the manual says.

var eye
var target


func variants():
	return ["accelerated"]


func _begin():
	eye = guard()
	target = player(0, 10)
	await sees(eye, [target])


func _shows_within(time, visible, what):
	await until(func(): return eye.is_target_visible(target) == visible, time + 0.02, what)
	var rays = func(): return Performance.get_custom_monitor("Prowl/engine_rays")
	# The engine confirms each new sighting, and so may find a wall before the collision cache has it.
	await until(func(): return rays.call() == 0, maxf(time, 0.01), what + ", in the mirror")
	same(eye.is_target_visible(target), visible, what)


func _crowd_the_audit():
	for index in 1500:
		solid("StaticBody", box(0.2, 0.2, 1), at(index % 40, -5 - index / 40))


func test_announced_edits_show_at_once_in_a_large_level():
	_crowd_the_audit()
	await _begin()
	var door = wall(0, 5)
	var shape = door.get_node("Shape")
	await _shows_within(0.0, false, "added")
	await seconds(1)
	door.position.x = 9
	await _shows_within(0.0, true, "moved")
	shape.shape.size.x = 30
	await _shows_within(0.0, false, "resized")
	door.remove_child(shape)
	await _shows_within(0.0, true, "shape removed")
	door.add_child(shape)
	await _shows_within(0.0, false, "shape added")
	door.free()
	await _shows_within(0.0, true, "freed")


func test_silent_edits_show_within_four_seconds_or_on_invalidate():
	_crowd_the_audit()
	await _begin()
	var door = wall(0, 5)
	var shape = door.get_node("Shape")
	var edits = [
		[shape, "disabled", true],
		[shape, "shape", ball(0.01)],
		[shape, "position", at(9, 0)],
		[door, "collision_layer", 0],
		[door, "process_mode", PROCESS_MODE_DISABLED],
	]
	await ticks(2)
	for edit in edits:
		var before = edit[0].get(edit[1])
		edit[0].set(edit[1], edit[2])
		await _shows_within(4.0, true, edit[1])
		edit[0].set(edit[1], before)
		$Accelerator.invalidate(AABB(at(-1, 6), Vector3(2, 3, 2)))
		await _shows_within(0.0, false, edit[1] + " undone")


func test_csg_and_grid_map_edits():
	await _begin()
	var csg = add(CSGBox3D.new(), self, {size = Vector3(4, 6, 1), position = at(0, 5)})
	csg.use_collision = true
	await _shows_within(0.05, false, "CSG added")
	csg.size.x = 0.001
	csg.position.x = 1
	await _shows_within(4.0, true, "CSG resized")
	csg.size.x = 4
	await _shows_within(4.0, false, "CSG grown")
	csg.free()
	await _shows_within(0.0, true, "CSG freed")
	var library = MeshLibrary.new()
	library.create_item(0)
	library.set_item_shapes(0, [box(4, 1, 4), Transform3D()])
	var grid = add(GridMap.new(), self, {mesh_library = library})
	await seconds(0.5)
	grid.set_cell_item(Vector3i(0, 0, -3), 0)
	await _shows_within(4.0, false, "cell set")
	grid.clear()
	await _shows_within(4.0, true, "cell cleared")


func test_a_body_made_on_the_server():
	await _begin()
	var shape = box(4, 1, 6)
	var body = PhysicsServer3D.body_create()
	PhysicsServer3D.body_set_mode(body, PhysicsServer3D.BODY_MODE_STATIC)
	PhysicsServer3D.body_add_shape(body, shape.get_rid(), Transform3D(Basis(), at(0, 5)))
	PhysicsServer3D.body_set_space(body, get_viewport().world_3d.space)
	await _shows_within(4.0, false, "made")
	PhysicsServer3D.free_rid(body)
	$Accelerator.invalidate(AABB(at(-1, 6), Vector3(2, 3, 2)))
	await _shows_within(0.0, true, "freed")


func test_switching_off_returns_to_the_engine_and_leaves_nothing_behind():
	var door = wall(9, 5)
	await _begin()
	same(Performance.get_custom_monitor("Prowl/mirror_rays"), 1.0)
	same(Performance.get_custom_monitor("Prowl/detectors"), 1.0)
	check(Performance.get_custom_monitor("Prowl/tick_ms") > 0)
	var copy = door.duplicate()
	# As `duplicate()` itself does before Godot 4.5.
	copy.add_child(door.get_child(-1, true).duplicate())
	copy.position.y -= 50.0
	add(copy)
	await ticks(3)
	same(copy.get_child_count(true), 2, "a duplicate's shape and its own watcher")
	copy.free()
	$Accelerator.enabled = false
	await sees(eye, [target])
	same(Performance.get_custom_monitor("Prowl/engine_rays"), 1.0)
	same(door.get_child_count(true), 1)


func test_signals_come_in_one_order_with_any_number_of_threads():
	var stories = []
	for threads in [1, 2, 5]:
		var level = add(Node3D.new())
		var story = []
		add(SightAccelerator.new(), level, {max_threads = threads})
		var targets = range(60).map(
			func(index): return player(index % 10 - 5, 6 + index / 10, level)
		)
		for index in 40:
			var settings = {position = at(index * 0.1, 0, 4), update_interval = 0}
			var one = add(FovDetector.new(), level, settings)
			one.target_detected.connect(func(who): story.append([index, targets.find(who)]))
			one.target_lost.connect(func(who): story.append([-index, targets.find(who)]))
		var door = wall(0, 3, 3, 5, level)
		for tick in 10:
			await ticks()
			door.position.x += 0.4
		stories.append(story.map(hash))
		level.free()
	check(stories[0].size() > 1500, stories[0].size())
	check(stories[0] == stories[1] and stories[0] == stories[2], "the order differs")
