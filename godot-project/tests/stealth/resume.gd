extends SceneTree
## Loads a replay's state and prints the rest of its story. Arguments after `--`: FILE TICK LAST.


func _initialize():
	var arguments = OS.get_cmdline_user_args()
	var replay = preload("replay.gd").new()
	root.add_child(replay)
	for tick in 7:
		await physics_frame
	replay.tick = int(arguments[1])
	replay.place()
	ProwlServer.load_state(replay, FileAccess.get_file_as_string(arguments[0]))
	replay.story.clear()
	await replay.play_to(int(arguments[2]))
	print("story:", ",".join(replay.story))
	quit()
