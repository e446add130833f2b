@tool
extends EditorPlugin


func _ready():
	if not OS.has_environment("PROWL_DRIVE"):
		return
	var settings = EditorInterface.get_editor_settings()
	settings.set_setting("interface/editor/unfocused_low_processor_mode_sleep_usec", 6900)
	for frame in 30:
		await get_tree().process_frame
	while EditorInterface.get_resource_filesystem().is_scanning():
		await get_tree().process_frame
	var runner = load("res://support/runner.gd").new()
	add_child(runner)
	await runner.run(load("res://support/files.gd").scripts_in("res://cases"))
	EditorInterface.get_base_control().get_parent().notification(NOTIFICATION_WM_CLOSE_REQUEST)
