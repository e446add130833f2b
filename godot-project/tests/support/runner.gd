extends Node
## Runs each `test_` method of each `test_*.gd`. scripts/lib/check-log.awk judges the output.


func run(paths):
	for path in paths:
		if path.get_file().begins_with("test_"):
			await _run_file(path)
	printerr("@done")


func _run_file(path):
	var script = load(path)
	if script == null or not script.get_script_method_list():
		printerr("@test %s\n@fail it does not compile" % path)
		return
	var probe = script.new()
	var variants = probe.variants()
	var spatial = probe.tests_only_in_3d()
	probe.free()
	var filter = OS.get_environment("PROWL_FILTER")
	for method in script.get_script_method_list():
		for variant in variants:
			if variant in ["plane", "2D"] and spatial.any(func(part): return part in method.name):
				continue
			var title = "%s:%s %s" % [path.get_file().get_basename(), method.name, variant]
			if method.name.begins_with("test_") and (filter.is_empty() or filter in title):
				printerr("@test ", title)
				await _run_test(script, method.name, variant)


func _run_test(script, method, variant):
	await get_tree().physics_frame
	var started = Time.get_ticks_msec()
	ProwlServer.headless_cones = true
	var test = script.new()
	test.name = "Test"
	test.variant = variant
	get_tree().root.add_child(test)
	await test.call(method)
	if test.checks == 0:
		printerr("@fail it checked nothing")
	get_tree().paused = false
	Engine.time_scale = 1.0
	Engine.physics_ticks_per_second = 60
	ProwlServer.deterministic = false
	ProwlServer.show_debug = false
	ProwlServer.random_seed = 0
	ProwlServer.ground_scale = Vector2.ONE
	await get_tree().physics_frame
	test.free()
	printerr("@took %d ms" % (Time.get_ticks_msec() - started))
