extends SceneTree
## Runs the engine tests.

const Files := preload("files.gd")

var _physics_threads


func _initialize():
	if ProjectSettings.get_setting("physics/3d/run_on_separate_thread"):
		_physics_threads = preload("physics_threads.gd").new()
		physics_frame.connect(_physics_threads.wait_until_asleep)
	var runner = preload("runner.gd").new()
	root.add_child(runner)
	await process_frame
	await runner.run(_scripts())
	quit()


## The files that are named after `--`, or else all.
func _scripts():
	var all = Files.scripts_in("res://tests")
	var names = OS.get_cmdline_user_args()
	return all.filter(func(path): return not names or path.get_file().get_basename() in names)
