extends Node
## The main scene of an exported test game. An export template takes no scene or script on its
## command line, so this starts the one that `--run=PATH` names.


func _ready():
	if not ClassDB.class_exists("ProwlGuard"):
		push_error("Prowl has not loaded.")
		get_tree().quit(1)
		return
	for argument in OS.get_cmdline_args():
		if argument.begins_with("--run="):
			_start.call_deferred(get_tree(), argument.trim_prefix("--run="))


func _start(tree, path):
	if path.ends_with(".tscn"):
		tree.change_scene_to_file(path)
	else:
		tree.set_script(load(path))
		tree._initialize()
