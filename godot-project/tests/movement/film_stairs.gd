extends SceneTree
## Saves a strip of frames: a figure on stairs from its velocity, and below it one by root motion.
## The argument after `--` is the file.

const Figure := preload("figure.gd")
const FRAME := Vector2i(150, 210)
const FRAMES := 8


func _slab(low, high):
	var slab = CSGBox3D.new()
	slab.size = high - low
	slab.position = (low + high) / 2
	slab.use_collision = true
	slab.material = StandardMaterial3D.new()
	slab.material.albedo_color = Color(0.35, 0.5, 0.7)
	root.add_child(slab)


func _initialize():
	ProwlServer.deterministic = true
	_slab(Vector3(-5, -1, -1), Vector3(7, 0, 1))
	for index in 8:
		_slab(Vector3(index * 0.3, index * 0.17, -1), Vector3(7, (index + 1) * 0.17, 1))
	var camera = Camera3D.new()
	var sun = DirectionalLight3D.new()
	camera.set_orthogonal(3.2, 0.1, 20)
	sun.rotation = Vector3(-0.5, 0.3, 0)
	for node in [camera, sun, PursuitMap.new()]:
		root.add_child(node)
	var strip = Image.create(FRAME.x * FRAMES, FRAME.y * 2, false, Image.FORMAT_RGB8)
	for row in 2:
		var figure = Figure.new(row == 1)
		figure.position.x = -3
		figure.agent.move_speed = 1.5
		figure.agent.max_turn_speed = 270
		figure.agent.target_position = Vector3(6, 1.36, 0)
		root.add_child(figure)
		for column in FRAMES:
			RenderingServer.render_loop_enabled = false
			while figure.position.x < column * 0.45 - 0.7:
				await physics_frame
			camera.position = figure.position + Vector3(0, 0.7, 8)
			RenderingServer.render_loop_enabled = true
			await process_frame
			await RenderingServer.frame_post_draw
			var image = root.get_texture().get_image()
			var width = image.get_height() * FRAME.x / FRAME.y
			image = image.get_region(
				Rect2i((image.get_width() - width) / 2, 0, width, image.get_height())
			)
			image.resize(FRAME.x, FRAME.y, Image.INTERPOLATE_LANCZOS)
			image.convert(Image.FORMAT_RGB8)
			strip.blit_rect(image, Rect2i(Vector2i.ZERO, FRAME), FRAME * Vector2i(column, row))
		figure.free()
	quit(strip.save_png(OS.get_cmdline_user_args()[0]))
