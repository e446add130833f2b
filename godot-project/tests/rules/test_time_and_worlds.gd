extends "../support/stage.gd"


func _whole_guard():
	var eye = guard({fov_angle = 360.0})
	var alert = add(AlertSystem.new(), eye.get_parent(), {detectors = [eye]})
	var flank = add(prowl("FlankTactic"), add(make("Node")), {flank_strength = 0.0})
	flank.target_position = at(0, 1000)
	return {eye = eye, alert = alert, flank = flank, mover = flank.get_parent()}


func _progress(parts):
	return [
		parts.eye.get_visible_targets().size(),
		snappedf(parts.alert.suspicion_level / 30.0, 0.1),
		snappedf(parts.mover.position.length() / parts.flank.move_speed, 0.1),
	]


func test_pause_and_process_mode():
	var parts = _whole_guard()
	player(0, 8)
	get_tree().paused = true
	await seconds(1)
	same(_progress(parts), [0, 0.0, 0.0])
	process_mode = PROCESS_MODE_ALWAYS
	await seconds(1)
	same(_progress(parts), [1, 1.0, 1.0])
	get_tree().paused = false
	process_mode = PROCESS_MODE_DISABLED
	await seconds(1)
	same(_progress(parts), [1, 1.0, 1.0])
	process_mode = PROCESS_MODE_INHERIT
	await seconds(1)
	same(_progress(parts), [1, 2.0, 2.0])


func test_time_scale():
	Engine.time_scale = 0.5
	await ticks(2)
	var parts = _whole_guard()
	player(0, 8)
	await ticks(120)
	Engine.time_scale = 0.0
	await ticks(60)
	same(_progress(parts), [1, 1.0, 1.0])


func test_paused_time_does_not_count_toward_a_minimum_time():
	var eye = guard({min_visible_time = 1.0})
	var target = player(0, 8)
	await seconds(0.5)
	eye.process_mode = PROCESS_MODE_DISABLED
	await seconds(2)
	eye.process_mode = PROCESS_MODE_INHERIT
	near(await until(eye.is_target_visible.bind(target)), 0.5, 0.04)


func test_worlds_are_separate():
	var viewport = add(SubViewport.new(), self, {own_world_3d = true})
	var outer = guard()
	var inner = guard({}, viewport)
	var outside = player(-1, 8)
	var inside = player(1, 8, viewport)
	await sees(outer, [outside])
	await sees(inner, [inside])
	same(outer.explain(inside), "the target is not in the detector's world")
	wall(0, 4)
	await sees(outer, [])
	await sees(inner, [inside])
	outside.reparent(viewport)
	outside.position = at(-1, 6)
	await sees(inner, [outside, inside])


func test_a_viewport_may_change_its_world():
	var viewport = add(SubViewport.new(), self, {world_3d = World3D.new()})
	var eye = guard()
	var target = player(0, 8, viewport)
	var property = "world_3d" if is_3d else "world_2d"
	var own_world = viewport.get(property)
	for shared in [true, false, true]:
		viewport.set(property, get_viewport().get(property) if shared else own_world)
		await sees(eye, [target] if shared else [])


func test_scripts_may_extend_the_classes():
	var parts = _whole_guard()
	var nodes = [parts.eye, parts.alert, parts.flank]
	for node in nodes:
		var script = GDScript.new()
		script.source_code = (
			"extends %s\nvar calls = 0\nfunc _ready(): calls += 1000\n" % node.get_class()
			+ "func _physics_process(_delta): calls += 1\n"
		)
		script.reload()
		var parent = node.get_parent()
		parent.remove_child(node)
		node.set_script(script)
		node.request_ready()
		parent.add_child(node)
	player(0, 8)
	await seconds(1)
	same(_progress(parts), [1, 1.0, 1.0])
	same(nodes.map(func(node): return node.calls), [1060, 1060, 1060])
