extends "../support/stage.gd"
## In 3D the camera looks down on the origin. In 2D the origin is the top left corner.

## Headless, the window has no cursor, but a SubViewport believes the events that it is given.
@onready var view = add(SubViewport.new())


func variants():
	return ["3D", "2D"]


func _exit_tree():
	ProwlServer.show_debug = false


func point_at(node):
	var motion = InputEventMouseMotion.new()
	if is_3d:
		if not view.get_camera_3d():
			add(
				Camera3D.new(),
				view,
				{position = Vector3(0, 30, 0), rotation = Vector3.LEFT * PI / 2}
			)
		motion.position = view.get_camera_3d().unproject_position(node.global_position)
	else:
		motion.position = node.global_position
	view.push_input(motion, true)
	await ticks(2)


func captions():
	var layer = view.get_node_or_null("ProwlDebug")
	var labels = layer.get_children().filter(func(label): return label.visible) if layer else []
	return labels.map(func(label): return label.text)


func rays():
	await ticks(20)
	return Performance.get_custom_monitor("Prowl/engine_rays")


func test_it_shows_suspicion_and_explains_the_guard_under_the_cursor():
	var eye = guard({}, view)
	var alert = add(AlertSystem.new(), eye.get_parent(), {suspicion_level = 45.0})
	var thief = player(0, 6, view)
	thief.name = "Thief"
	wall(0, 3, 4.0, 4.0, view).name = "Crate"
	await point_at(eye)
	same(captions(), [])
	ProwlServer.show_debug = true
	await ticks(2)
	same(captions(), ["SUSPICIOUS 45%", "%s\n    Thief: %s" % [eye.get_path(), eye.explain(thief)]])
	contains(captions()[1], "blocked by")

	thief.position = at(0, 90)
	await ticks(2)
	contains(captions()[1], "away, range")
	thief.free()
	await ticks(2)
	contains(captions()[1], 'in the group "player"')
	alert.suspicion_level = 100.0
	await point_at(add(make("Node"), view, {position = at(12, 12)}))
	same(captions(), ["ALERT 100%"])
	eye.get_parent().free()
	await ticks(2)
	same(captions(), [])
	ProwlServer.show_debug = false
	await ticks(2)
	check(not view.has_node("ProwlDebug"), "the layer is still there")


func test_it_draws_a_bounded_number_of_cones_and_changes_no_property():
	var eye = guard({}, view)
	await point_at(eye)
	same(await rays(), 0.0)
	ProwlServer.show_debug = true
	var for_one = await rays()
	check(for_one > 0)
	for index in 99:
		add(prowl("FovDetector"), eye.get_parent(), {fov_angle = 120.0})
	same(await rays(), 32 * for_one)
	same(eye.show_debug, false)
	ProwlServer.show_debug = false
	same(await rays(), 0.0)


func test_guards_act_the_same_while_it_is_on():
	var stories = []
	for on in [false, true]:
		ProwlServer.show_debug = on
		var level = add(Node.new(), view)
		var eye = guard({update_interval = 0.1, min_visible_time = 0.3}, level)
		var alert = add(AlertSystem.new(), eye.get_parent(), {detectors = [eye]})
		var flank = add(prowl("FlankTactic"), eye.get_parent(), {target = player(1, 9, level)})
		flank.face_target = true
		await point_at(eye)
		await seconds(1.5)
		stories.append([alert.suspicion_level, eye.global_position])
		level.free()
	check(stories[0][0] > 0.0)
	same(stories[1], stories[0])
