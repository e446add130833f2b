extends CharacterBody2D
## A chaser as the engine's manual has it: a NavigationAgent2D with avoidance, and `move_and_slide`.

const SPEED := 112.0

var target: Node2D
## Ticks until it is given the target's position again, which is once a second.
var wait := 0

var _agent := NavigationAgent2D.new()


func _ready() -> void:
	_agent.avoidance_enabled = true
	_agent.radius = 13.0
	_agent.max_speed = SPEED
	_agent.velocity_computed.connect(_move)
	add_child(_agent)
	_agent.target_position = target.global_position


func _physics_process(_delta: float) -> void:
	wait = (wait + 1) % 60
	if wait == 0:
		_agent.target_position = target.global_position
	_agent.velocity = global_position.direction_to(_agent.get_next_path_position()) * SPEED


func _move(safe_velocity: Vector2) -> void:
	velocity = safe_velocity
	move_and_slide()
