extends Node3D


## It is left on, to show that a game can quit with it.
func _ready() -> void:
	ProwlServer.show_debug = true


func _on_arrived() -> void:
	print("the guard arrived")
	get_tree().quit()
