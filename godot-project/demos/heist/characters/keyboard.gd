extends Node
## Steers the thief by the keys.

const Controls := preload("../../shared/controls.gd")
const Thief := preload("thief.gd")

@export var thief: Thief


func _physics_process(_delta: float) -> void:
	thief.heading = Controls.direction()
	if Input.is_physical_key_pressed(KEY_C):
		thief.gait = Thief.Gait.SNEAK
	else:
		thief.gait = Thief.Gait.RUN if Input.is_physical_key_pressed(KEY_SHIFT) else Thief.Gait.WALK


func _unhandled_key_input(event: InputEvent) -> void:
	if Controls.is_press(event, KEY_E):
		thief.use()
	elif Controls.is_press(event, KEY_SPACE):
		thief.climb()
	elif Controls.is_press(event, KEY_T):
		thief.throw_stone()
