extends PursuitAgent2D
## Carries things between two rooms, through their doors.

@export var errand := Vector2.ZERO


func _ready() -> void:
	target_reached.connect(return_home)
	home_reached.connect(_set_off)
	_set_off()


func _set_off() -> void:
	target_position = errand
