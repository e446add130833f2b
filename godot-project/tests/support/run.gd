extends SceneTree
## Runs the engine tests.


func _initialize():
	if ProjectSettings.get_setting("physics/3d/run_on_separate_thread"):
		# Godot can deadlock on a tick's first physics call unless its physics thread has gone to sleep.
		physics_frame.connect(OS.delay_usec.bind(1))
	var runner = preload("runner.gd").new()
	root.add_child(runner)
	await process_frame
	await runner.run("res://tests")
	quit()
