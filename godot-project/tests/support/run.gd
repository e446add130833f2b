extends SceneTree
## Runs the engine tests.

var _physics_threads


func _initialize():
	if ProjectSettings.get_setting("physics/3d/run_on_separate_thread"):
		_physics_threads = preload("physics_threads.gd").new()
		physics_frame.connect(_physics_threads.wait_until_asleep)
	var runner = preload("runner.gd").new()
	root.add_child(runner)
	await process_frame
	await runner.run("res://tests")
	quit()
