extends "../support/stage_3d.gd"
## Follows a page of the manual: builds the nodes in its tables and compiles its scripts.

var text := ""


func read(page):
	var path = OS.get_environment("PROWL_REPO").path_join("docs/%s.md" % page)
	text = FileAccess.get_file_as_string(path)


## Between ticks: with physics on its own thread, a body cannot move in the tick that adds it.
func start(level):
	add_child.call_deferred(level)
	await ticks(5)
	return level


func start_before(page, heading):
	read(page)
	var level = await start(level_before(heading))
	for node in level.find_children("*", "", true, false):
		if node.has_method("get_setup_warnings"):
			same(node.get_setup_warnings(), PackedStringArray(), node.name)
	return level


func hold(action, time):
	Input.action_press(action)
	await seconds(time)
	Input.action_release(action)


## The block whose first line is "# NAME".
func script_called(file):
	var script = GDScript.new()
	script.source_code = text.get_slice("```gdscript\n# %s\n" % file, 1).get_slice("```", 0)
	same(script.reload(), OK, file)
	return script


## The scene as it stands before a heading. A table's rows are: path, type, settings.
func level_before(heading):
	var level = make("Node")
	var rows = RegEx.create_from_string("(?m)^\\| `([\\w/]+)` \\| ([\\w.]+) \\|(.*)\\|$")
	contains(text, "## " + heading)
	for row in rows.search_all(text.get_slice("## " + heading, 0)):
		var path = row.get_string(1)
		if not level.has_node(path):
			var parent = level.get_node("./" + path.get_base_dir())
			add(_instance_of(row.get_string(2)), parent, {name = path.get_file()})
		for setting in row.get_string(3).split(";", false):
			if setting.strip_edges():
				_apply(level.get_node(path), setting.strip_edges().replace("`", ""))
	return level


func _instance_of(type):
	var is_scene = type.ends_with(".tscn")
	return (
		load("res://addons/prowl/scenes/" + type).instantiate()
		if is_scene
		else ClassDB.instantiate(type)
	)


func _apply(node, setting):
	var key = setting.get_slice(" ", 0)
	var value = setting.trim_prefix(key + " ")
	if key == "group":
		node.add_to_group(value)
	elif key == "script":
		node.set_script(script_called(value))
	else:
		check(key in node, "%s has no %s" % [node, key])
		node.set(key, _parse(node, value))


func _parse(node, value):
	if value.begins_with("new "):
		var made = ClassDB.instantiate(value.get_slice(" ", 1))
		if " of " in value:
			_apply(made, value.get_slice(" of ", 1))
		return made
	if value.begins_with("node "):
		return node.get_node("../" + value.trim_prefix("node "))
	if value.begins_with("the "):
		var names = Array(value.trim_prefix("the ").split(" and the "))
		return names.map(func(sibling): return node.get_node("../" + sibling))
	if value.begins_with("("):
		return str_to_var(("Vector3" if is_3d else "Vector2") + value)
	return true if value == "on" else str_to_var(value.get_slice(" (", 0))
