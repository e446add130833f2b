extends CharacterBody3D
## Walks and crouches. Guards need no word of the crouch: they read the collision shape.

const Controls := preload("controls.gd")
const STANDING_HEIGHT := 1.8
const CROUCHING_HEIGHT := 1.0

@export var speed := 4.5

## A scripted run sets these two in place of the keyboard.
var heading := Vector2.ZERO
var crouching := false

@onready var _shape: CollisionShape3D = $Shape
@onready var _model: Node3D = $Model


func _physics_process(delta: float) -> void:
	if not Controls.is_scripted():
		heading = Controls.direction()
		crouching = Input.is_physical_key_pressed(KEY_C)
	_set_height(CROUCHING_HEIGHT if crouching else STANDING_HEIGHT)
	var pace := heading * (speed / 2.0 if crouching else speed)
	velocity = Vector3(pace.x, velocity.y, pace.y) + get_gravity() * delta
	if heading != Vector2.ZERO:
		rotation.y = lerp_angle(rotation.y, atan2(-heading.x, -heading.y), 12.0 * delta)
	move_and_slide()


## For scripted runs. Gives up after `patience` seconds.
func walk_to(place: Vector3, patience := 15.0) -> void:
	while patience > 0.0:
		var gap := Vector2(place.x - global_position.x, place.z - global_position.z)
		if gap.length() < 0.15:
			break
		heading = gap.normalized()
		patience -= get_physics_process_delta_time()
		await get_tree().physics_frame
	heading = Vector2.ZERO


func _set_height(height: float) -> void:
	var capsule := _shape.shape as CapsuleShape3D
	if not is_equal_approx(capsule.height, height):
		capsule.height = height
		_shape.position.y = height / 2.0
		_model.scale.y = height / STANDING_HEIGHT
