extends SceneTree
## Plays a demo and saves a picture. Arguments after `--`: NAME SECONDS FILE --scripted.


func _initialize():
	var arguments = OS.get_cmdline_user_args()
	change_scene_to_file("res://demos/%s/%s.tscn" % [arguments[0], arguments[0]])
	# Software rendering is slow, and only the last frames matter.
	RenderingServer.render_loop_enabled = false
	await create_timer(float(arguments[1])).timeout
	RenderingServer.render_loop_enabled = true
	for frame in 3:
		await RenderingServer.frame_post_draw
	quit(root.get_texture().get_image().save_png(arguments[2]))
