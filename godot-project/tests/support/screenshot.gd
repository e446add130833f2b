extends SceneTree
## Plays a demo and saves a picture. Arguments after `--`: NAME SECONDS FILE [GUARD] --scripted.
## A .webp is a card for the menu. GUARD switches the debug view on, with the cursor on it, or for a
## map its own drawing.


func _initialize():
	var arguments = OS.get_cmdline_user_args()
	var is_card = arguments[2].ends_with(".webp")
	change_scene_to_file("res://demos/%s/%s.tscn" % [arguments[0], arguments[0]])
	# Software rendering is slow, and only the last frames matter.
	RenderingServer.render_loop_enabled = false
	await create_timer(float(arguments[1])).timeout
	if is_card:
		current_scene.get_node("Hud").hide()
	if arguments.size() > 4 and "show_debug" in current_scene.get_node(arguments[3]):
		current_scene.get_node(arguments[3]).show_debug = true
		current_scene.get_node("Hud").hide()
		await create_timer(0.1).timeout
	elif arguments.size() > 4:
		ProwlServer.show_debug = true
		var head = current_scene.get_node(arguments[3]).global_position + Vector3.UP
		root.warp_mouse(root.get_camera_3d().unproject_position(head))
	RenderingServer.render_loop_enabled = true
	for frame in 4:
		await RenderingServer.frame_post_draw
	var image = root.get_texture().get_image()
	if is_card:
		image = image.get_region(Rect2i(160, 60, 960, 540))
		image.resize(528, 297, Image.INTERPOLATE_LANCZOS)
	quit(image.save_webp(arguments[2], true, 0.85) if is_card else image.save_png(arguments[2]))
