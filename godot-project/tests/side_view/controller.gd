extends CharacterBody2D
## Moves as the engine's stock platformer script does, by the buttons of whatever `pad` is. With
## `has_tricks` it also drops through platforms and climbs, which that script cannot.

var pad
var speed := 0.0
var jump_velocity := 0.0
var gravity := 0.0
var has_tricks := false

var _was_jump_pressed := false
var _is_climbing := false
var _first_tick := Engine.get_physics_frames()


func take_legs(map, share, buttons):
	pad = buttons
	speed = map.run_speed * share
	jump_velocity = map.jump_velocity * share
	gravity = map.gravity
	has_tricks = map.drop_through


func _physics_process(delta):
	# With physics on its own thread, a body cannot move in the tick that adds it.
	if not pad or Engine.get_physics_frames() == _first_tick:
		return
	var is_jump_pressed = pad.is_jump_pressed()
	if not is_on_floor():
		velocity.y += gravity * delta
	elif is_jump_pressed and not _was_jump_pressed:
		velocity.y = -jump_velocity
	elif has_tricks and pad.is_drop_pressed() and not _stands_on_solid():
		position.y += 2
	_was_jump_pressed = is_jump_pressed
	velocity.x = pad.get_move_axis() * speed
	_is_climbing = pad.get_climb_axis() or _is_climbing and not velocity.x and not is_jump_pressed
	if has_tricks and _is_climbing:
		velocity.y = pad.get_climb_axis() * speed / 2
	move_and_slide()


func _stands_on_solid():
	return test_move(global_transform.translated(Vector2.DOWN * 3), Vector2.DOWN)
