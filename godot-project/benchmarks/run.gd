extends SceneTree
## Runs one suite. Arguments after `--`: SUITE JSON_FILE.

const Suite := preload("suite.gd")


func _initialize() -> void:
	_run.call_deferred()


func _run() -> void:
	var arguments := OS.get_cmdline_user_args()
	var script: GDScript = load("res://benchmarks/%s/suite.gd" % arguments[0])
	if not script.can_instantiate():
		quit(1)
		return
	var suite: Suite = script.new()
	root.add_child(suite)
	await physics_frame
	await suite.call("run")
	if suite.tables.is_empty():
		push_error("The suite has no part of that name.")
		quit(1)
		return
	var report := {
		godot = Engine.get_version_info().string,
		physics = ProjectSettings.get_setting("physics/3d/physics_engine"),
		processor = "%s, %d cores" % [OS.get_processor_name(), OS.get_processor_count()],
		tables = suite.tables,
	}
	FileAccess.open(arguments[1], FileAccess.WRITE).store_string(
		JSON.stringify(report, "\t", false)
	)
	quit(int(suite.has_failed))
