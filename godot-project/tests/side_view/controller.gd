extends CharacterBody2D
## Moves as the engine's stock platformer script does, by the buttons of whatever `pad` is. With
## `has_tricks` it also drops through platforms and climbs, which that script cannot. It has the
## map's faster fall, accelerations and jumps in the air too.

var pad
var speed := 0.0
var jump_velocity := 0.0
var gravity := 0.0
var has_tricks := false
var fall_gravity_scale := 1.0
var ground_acceleration := 0.0
var air_acceleration := 0.0
var air_jumps := 0

var _air_jumps_left := 0
var _was_jump_pressed := false
var _is_climbing := false
var _first_tick := Engine.get_physics_frames()


func take_legs(map, share, buttons):
	pad = buttons
	speed = map.run_speed * share
	jump_velocity = map.jump_velocity * share
	gravity = map.gravity
	has_tricks = map.drop_through
	fall_gravity_scale = map.fall_gravity_scale
	ground_acceleration = map.ground_acceleration * share
	air_acceleration = map.air_acceleration * share
	air_jumps = map.air_jumps


func _physics_process(delta):
	# With physics on its own thread, a body cannot move in the tick that adds it.
	if not pad or Engine.get_physics_frames() == _first_tick:
		return
	var is_jump_pressed = pad.is_jump_pressed()
	if is_on_floor():
		_air_jumps_left = air_jumps
	if is_jump_pressed and not _was_jump_pressed and (is_on_floor() or _air_jumps_left > 0):
		_air_jumps_left -= int(not is_on_floor())
		velocity.y = -jump_velocity
	elif not is_on_floor():
		velocity.y += gravity * delta * (fall_gravity_scale if velocity.y > 0 else 1.0)
	elif has_tricks and pad.is_drop_pressed() and not _stands_on_solid():
		position.y += 2
	_was_jump_pressed = is_jump_pressed
	var acceleration = ground_acceleration if is_on_floor() else air_acceleration
	var change = acceleration * delta if acceleration else INF
	velocity.x = move_toward(velocity.x, pad.get_move_axis() * speed, change)
	_is_climbing = pad.get_climb_axis() or _is_climbing and not velocity.x and not is_jump_pressed
	if has_tricks and _is_climbing:
		velocity.y = pad.get_climb_axis() * speed / 2
	move_and_slide()


func _stands_on_solid():
	return test_move(global_transform.translated(Vector2.DOWN * 3), Vector2.DOWN)
