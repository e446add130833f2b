extends CharacterBody3D
## A chaser as the engine's manual has it: a NavigationAgent3D with avoidance, and `move_and_slide`.

const SPEED := 3.5

var target: Node3D
## Ticks until it is given the target's position again, which is once a second.
var wait := 0

var _agent := NavigationAgent3D.new()


func _ready() -> void:
	_agent.avoidance_enabled = true
	_agent.radius = 0.4
	_agent.max_speed = SPEED
	_agent.velocity_computed.connect(_move)
	add_child(_agent)
	_agent.target_position = target.global_position


func _physics_process(_delta: float) -> void:
	wait = (wait + 1) % 60
	if wait == 0:
		_agent.target_position = target.global_position
	var way := _agent.get_next_path_position() - global_position
	_agent.velocity = Vector3(way.x, 0, way.z).normalized() * SPEED


func _move(safe_velocity: Vector3) -> void:
	var fall := 0.0 if is_on_floor() else velocity.y - 9.8 / 60.0
	velocity = Vector3(safe_velocity.x, fall, safe_velocity.z)
	move_and_slide()
