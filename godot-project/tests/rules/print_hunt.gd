extends SceneTree
## Plays a hunt with the project's own settings and prints its story. Arguments after `--`: WAY
## SEED.


func _initialize():
	var arguments = OS.get_cmdline_user_args()
	ProwlServer.random_seed = int(arguments[1])
	for tick in 7:
		await physics_frame
	var hunt = preload("hunt.gd").new(arguments[0])
	root.add_child(hunt)
	await hunt.play(0)
	print("story:", "\n".join(hunt.story))
	quit()
