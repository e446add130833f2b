extends CharacterBody2D
## Runs, jumps, climbs ladders and grabs ledges. In a scripted run, an agent presses its buttons.

signal grabbed_ledge

const Controls := preload("../shared/controls.gd")
const SPEED := 200.0
const JUMP_VELOCITY := 450.0
const CLIMB_SPEED := 150.0
const FOOTSTEP_INTERVAL := 0.3
const FOOTSTEP_RADIUS := 260.0

## A scripted run can hold the stick and the jump button by itself, with the agent idle.
var forced := Vector2.ZERO

var _is_climbing := false
var _is_mantling := false
var _footstep := 0.0

@onready var _pilot: PlatformerAgent2D = $Pilot
@onready var _figure: Node2D = $Figure
@onready var _hands: LedgeDetector2D = $Figure/LedgeDetector2D


func _physics_process(delta: float) -> void:
	if _is_mantling:
		return
	var stick := _stick()
	var jumps := _holds_jump()
	if absf(stick.x) > 0.1:
		_figure.scale.x = signf(stick.x)
	velocity.x = stick.x * SPEED
	_is_climbing = _is_at_ladder() and not jumps and (_is_climbing or stick.y != 0.0)
	if _is_climbing:
		velocity.y = stick.y * CLIMB_SPEED
	elif is_on_floor() and jumps:
		velocity.y = -JUMP_VELOCITY
	elif not is_on_floor():
		# Letting go of the button cuts a jump short.
		velocity.y += get_gravity().y * delta * (4.0 if velocity.y < 0.0 and not jumps else 1.0)
	if stick.y > 0.0 and is_on_floor() and _is_on_a_plank():
		position.y += 2.0
	move_and_slide()
	_make_footsteps(delta)
	if is_on_wall_only() and velocity.y > -60.0 and not _is_climbing:
		_grab(_hands.find_ledge())


func _stick() -> Vector2:
	if Controls.is_scripted():
		return Vector2(_pilot.get_move_axis() + forced.x, _pilot.get_climb_axis())
	return Controls.direction().sign() * (0.4 if Input.is_key_pressed(KEY_SHIFT) else 1.0)


func _holds_jump() -> bool:
	return _pilot.is_jump_pressed() or forced.y < 0.0 or Input.is_physical_key_pressed(KEY_SPACE)


func _is_on_a_plank() -> bool:
	return not test_move(transform.translated(Vector2.DOWN * 3.0), Vector2.DOWN)


func _is_at_ladder() -> bool:
	for ladder: PlatformerLadder2D in get_tree().get_nodes_in_group("ladders"):
		var rungs := Rect2(-14, -ladder.length - 3, 28, ladder.length + 4)
		if rungs.has_point(ladder.to_local(position)):
			return true
	return false


func _make_footsteps(delta: float) -> void:
	_footstep -= delta
	if _footstep <= 0.0 and velocity.length() > SPEED / 2.0 and (is_on_floor() or _is_climbing):
		_footstep = FOOTSTEP_INTERVAL
		ProwlServer.make_noise(self, FOOTSTEP_RADIUS, &"step")


func _grab(ledge: LedgeHit2D) -> void:
	if not ledge:
		return
	_is_mantling = true
	velocity = Vector2.ZERO
	grabbed_ledge.emit()
	var top := ledge.stand_transform.origin + Vector2.UP * 0.2
	var pull := create_tween().set_process_mode(Tween.TWEEN_PROCESS_PHYSICS)
	pull.tween_property(self, "position:y", top.y, 0.35).set_delay(0.2)
	pull.tween_property(self, "position:x", top.x + _figure.scale.x * 4.0, 0.15)
	await pull.finished
	_is_mantling = false
