extends SceneTree
## Runs the engine tests.


func _initialize():
	var runner = preload("runner.gd").new()
	root.add_child(runner)
	await process_frame
	await runner.run("res://tests")
	quit()
