extends CharacterBody3D
## Patrols, stops to look when suspicious, and flanks on ALERT.

const MARKS: Array[String] = ["", "?", "!"]

@export var route: PackedVector3Array = []
@export var side := FlankTactic.FlankSide.RIGHT

var _stop := 0
var _suspect: Node3D

@onready var _eye: FovDetector = $FovDetector
@onready var _alert: AlertSystem = $AlertSystem
@onready var _flank: FlankTactic = $FlankTactic
@onready var _mark: Label3D = $Mark


func _ready() -> void:
	_flank.flank_side = side
	_eye.target_detected.connect(func(target: Node3D) -> void: _suspect = target)
	_alert.state_changed.connect(_on_state_changed)


func _physics_process(delta: float) -> void:
	if _flank.has_goal():
		return
	var patrolling := _alert.current_state == AlertSystem.AlertState.UNAWARE
	var goal := route[_stop] if patrolling else _eye.get_last_seen_position(_suspect)
	var gap := (goal - global_position).slide(Vector3.UP)
	rotation.y = lerp_angle(rotation.y, atan2(-gap.x, -gap.z), 4.0 * delta)
	velocity = gap.normalized() * 1.4 if patrolling else Vector3.ZERO
	move_and_slide()
	if patrolling and gap.length() < 0.3:
		_stop = (_stop + 1) % route.size()


func _on_state_changed(state: AlertSystem.AlertState) -> void:
	_mark.text = MARKS[state]
	_flank.target = _suspect if state == AlertSystem.AlertState.ALERT else null
