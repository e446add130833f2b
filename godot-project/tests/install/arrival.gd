extends Node3D


func _on_arrived() -> void:
	print("the guard arrived")
	get_tree().quit()
