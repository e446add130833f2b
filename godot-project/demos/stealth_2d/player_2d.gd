extends CharacterBody2D

const Controls := preload("../shared/controls.gd")

@export var speed := 190.0

## A scripted run sets this in place of the keyboard.
var heading := Vector2.ZERO


func _physics_process(delta: float) -> void:
	if not Controls.is_scripted():
		heading = Controls.direction()
	velocity = heading * speed
	if heading != Vector2.ZERO:
		rotation = lerp_angle(rotation, heading.angle(), 12.0 * delta)
	if move_and_slide():
		var door := (get_last_slide_collision().get_collider() as Node).get_parent()
		if door is PursuitDoor2D:
			door.set("open", true)


## For scripted runs. Gives up after `patience` seconds.
func walk_to(place: Vector2, patience := 15.0) -> void:
	while patience > 0.0 and global_position.distance_to(place) > 4.0:
		heading = global_position.direction_to(place)
		patience -= get_physics_process_delta_time()
		await get_tree().physics_frame
	heading = Vector2.ZERO
