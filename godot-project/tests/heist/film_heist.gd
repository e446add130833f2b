extends SceneTree
## Saves the frames of the README's animation, from the scripted heist.
## Arguments after `--`: FOLDER --scripted.

const FRAMES_A_SECOND := 15
const SIZE := Vector2i(768, 432)

var _frame := 0


func _initialize():
	change_scene_to_file("res://demos/heist/heist.tscn")
	# Software rendering is slow, and only the frames that are kept matter.
	RenderingServer.render_loop_enabled = false
	await create_timer(1.0).timeout
	await _film(3.6)
	await _until(func(): return current_scene.get_node("Thief").climber.is_busy())
	await _film(2.4)
	var back = current_scene.get_node("Guards/Curator/Back")
	await _until(func(): return back.global_position.distance_to(_thief().global_position) < 3.4)
	await _film(2.8)
	await _until(func(): return _thief().gait == _thief().Gait.RUN)
	await create_timer(1.0).timeout
	await _film(4.6)
	await _until(func(): return current_scene.outcome)
	quit()


func _thief():
	return current_scene.get_node("Thief")


func _until(condition):
	while not current_scene or not condition.call():
		await physics_frame


func _film(seconds):
	current_scene.get_node("Hud").hide()
	current_scene.get_node("Camera").fov = 36.0
	for frame in seconds * FRAMES_A_SECOND:
		for tick in 60 / FRAMES_A_SECOND:
			await process_frame
		RenderingServer.force_draw(false)
		var image = root.get_texture().get_image()
		image.resize(SIZE.x, SIZE.y, Image.INTERPOLATE_LANCZOS)
		image.save_png("%s/%03d.png" % [OS.get_cmdline_user_args()[0], _frame])
		_frame += 1
