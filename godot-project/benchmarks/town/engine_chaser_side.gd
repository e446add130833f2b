extends CharacterBody2D
## A side view's usual chaser, which knows no paths: it runs at its target and jumps at walls.

const SPEED := 112.0
const JUMP_VELOCITY := 450.0

var target: Node2D


func _physics_process(delta: float) -> void:
	velocity.x = signf(target.global_position.x - global_position.x) * SPEED
	if not is_on_floor():
		velocity += get_gravity() * delta
	elif is_on_wall():
		velocity.y = -JUMP_VELOCITY
	move_and_slide()
