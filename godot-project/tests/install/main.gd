extends Node


## Debug drawing is left on, to show that a game can quit with it. Any argument starts the rocks.
func _ready() -> void:
	ProwlServer.show_debug = OS.get_cmdline_user_args().is_empty()
	if not ProwlServer.show_debug:
		get_tree().root.add_child.call_deferred(preload("rocks.gd").new())
		queue_free()
