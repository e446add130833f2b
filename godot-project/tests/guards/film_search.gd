extends SceneTree
## Saves four frames of three guards that search a building. The argument after `--` is the file.

const Garrison := preload("garrison.gd")
const FRAME := Vector2i(576, 324)


func _initialize():
	var stage = Garrison.new()
	stage.variant = "2D"
	root.add_child(stage)
	await physics_frame
	RenderingServer.render_loop_enabled = false
	var warren = Garrison.Warren.new(5, Vector2i(7, 4))
	await stage.build(warren)
	for block in warren.blocks:
		var wall = {position = block[0].position * 32, size = block[0].size * 32}
		stage.add(ColorRect.new(), stage.level, wall.merged({color = Color(0.6, 0.65, 0.75)}))
	var zoom = root.size.y / (warren.size.y + 1) / 32
	stage.add(Camera2D.new(), stage.level, {position = warren.size * 16, zoom = Vector2.ONE * zoom})
	RenderingServer.set_default_clear_color(Color(0.08, 0.1, 0.15))
	var squad = stage.squad()
	var places = stage.map.get_reachable_points(warren.size * 16, 200, 40)
	var bodies = range(3).map(
		func(index):
			var body = load("res://addons/prowl/scenes/guard_2d.tscn").instantiate()
			var settings = {position = places[index + 1], squad = squad, search_time = 60.0}
			return stage.add(body, stage.level, settings.merged({run_speed = 112.0}))
	)
	stage.mind_of(bodies[0]).show_debug = true
	await stage.ticks(3)
	stage.alert_of(bodies[0]).report_2d(places[0])
	await stage.enters(bodies[0], ProwlGuard.SEARCH)
	var strip = Image.create(FRAME.x * 2, FRAME.y * 2, false, Image.FORMAT_RGB8)
	for index in 4:
		await stage.seconds([1, 4, 5, 8][index])
		RenderingServer.render_loop_enabled = true
		await stage.ticks(3)
		await RenderingServer.frame_post_draw
		var image = root.get_texture().get_image()
		RenderingServer.render_loop_enabled = false
		image.convert(Image.FORMAT_RGB8)
		image.resize(FRAME.x, FRAME.y, Image.INTERPOLATE_LANCZOS)
		strip.blit_rect(
			image, Rect2i(Vector2i.ZERO, FRAME), Vector2i(index & 1, index >> 1) * FRAME
		)
	strip.save_png(OS.get_cmdline_user_args()[0])
	quit()
