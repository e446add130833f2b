extends "res://support/case.gd"
## Works the editor with the mouse and the keyboard, as a user would.

## Loading and starting take real time, so this only tells a hang from a slow machine.
const PATIENCE := 60.0

var scene:
	get:
		return EditorInterface.get_edited_scene_root()


func frames(count = 3):
	for frame in count:
		await get_tree().process_frame


func new_scene(title, root):
	var packed = PackedScene.new()
	root.name = title.to_pascal_case()
	packed.pack(root)
	var path = "res://%s.tscn" % title
	ResourceSaver.save(packed, path)
	EditorInterface.get_resource_filesystem().update_file(path)
	EditorInterface.open_scene_from_path(path)
	EditorInterface.set_main_screen_editor("3D" if root is Node3D else "2D")
	root.free()
	get_viewport().gui_release_focus()
	await frames()


func select(node):
	EditorInterface.get_selection().clear()
	EditorInterface.get_selection().add_node(node)
	EditorInterface.edit_node(node)
	await frames()


## Through the Create New Node dialog.
func create(type, parent = scene):
	await select(parent)
	await press(KEY_A, true)
	var dialog = _shown("CreateDialog")
	dialog.find_children("", "LineEdit", true, false).filter(_is_visible)[0].grab_focus()
	for letter in type:
		await _send(InputEventKey.new(), {unicode = letter.unicode_at(0), pressed = true}, 0)
	await frames()
	await press(KEY_ENTER)
	var made = parent.get_child(-1)
	same(made.get_class(), type, "what the dialog made")
	return made


## Without the dialog, for scenery.
func place(node, properties = {}, parent = scene):
	add(node, parent, properties).owner = scene
	return node


func block(size, position):
	var box = CSGBox3D.new()
	box.material = StandardMaterial3D.new()
	box.material.albedo_color = Color("2c3342") if position.y < 0 else Color("5d6884")
	var title = "Floor" if position.y < 0 else "Wall"
	return place(box, {name = title, size = size, position = position, use_collision = true})


func look(from, at):
	EditorInterface.get_editor_viewport_3d().get_camera_3d().look_at_from_position(from, at)
	await frames()


func press(key, with_ctrl = false, with_shift = false):
	for pressed in [true, false]:
		var properties = {
			keycode = key, pressed = pressed, ctrl_pressed = with_ctrl, shift_pressed = with_shift
		}
		await _send(InputEventKey.new(), properties)


func undo():
	await press(KEY_Z, true)


func redo():
	await press(KEY_Z, true, true)


## Between two global points. `midway` is awaited while the button is still down.
func drag(from, to, midway = frames):
	await _move(from, 0)
	await _button(MOUSE_BUTTON_LEFT, true, from)
	for share in [0.5, 1.0]:
		await _move(from.lerp(to, share), MOUSE_BUTTON_MASK_LEFT)
	await midway.call()
	await _button(MOUSE_BUTTON_LEFT, false, to)


func click(point, button = MOUSE_BUTTON_LEFT):
	for pressed in [true, false]:
		await _button(button, pressed, point)


## Saves the scene, and returns the file's text.
func save():
	await press(KEY_S, true)
	await frames(10)
	return FileAccess.get_file_as_string(scene.scene_file_path)


func has_display():
	return DisplayServer.get_name() != "headless"


func picture(title):
	var folder = OS.get_environment("PROWL_PICTURES")
	if folder and has_display():
		for section in EditorInterface.get_inspector().find_children("", "Container", true, false):
			if section.has_method("unfold") and section.get_index() < 2:
				section.unfold()
		await ticks(10)
		RenderingServer.force_draw()
		get_tree().root.get_texture().get_image().save_png(folder.path_join(title + ".png"))


func pixel_of(point):
	if point is Vector2:
		var canvas = EditorInterface.get_editor_viewport_2d()
		return canvas.get_parent().global_position + canvas.global_canvas_transform * point
	var view = EditorInterface.get_editor_viewport_3d()
	return view.get_parent().global_position + view.get_camera_3d().unproject_position(point)


func _move(point, mask):
	var pixel = pixel_of(point)
	var properties = {position = pixel, global_position = pixel, button_mask = mask}
	await _send(InputEventMouseMotion.new(), properties)


func _button(button, pressed, point):
	var pixel = pixel_of(point)
	var properties = {
		position = pixel, global_position = pixel, button_index = button, pressed = pressed
	}
	await _send(InputEventMouseButton.new(), properties)


func _send(event, properties, wait = 2):
	for key in properties:
		event.set(key, properties[key])
	Input.parse_input_event(event)
	Input.flush_buffered_events()
	await frames(wait)


func _shown(type):
	return get_tree().root.find_children("", type, true, false).filter(_is_visible)[0]


func _is_visible(node):
	return node.visible if node is Window else node.is_visible_in_tree()
