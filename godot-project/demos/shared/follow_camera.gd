extends Camera3D
## Keeps its starting offset from a character.

@export var followed: Node3D

@onready var _offset := global_position - followed.global_position


func _process(delta: float) -> void:
	var wanted := followed.global_position + _offset
	global_position = global_position.lerp(wanted, 1.0 - exp(-6.0 * delta))
