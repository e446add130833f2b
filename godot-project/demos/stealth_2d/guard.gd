extends CharacterBody2D
## Patrols, stops to look when suspicious, and flanks on ALERT.

const MARKS: Array[String] = ["", "?", "!"]

@export var route: PackedVector2Array = []
@export var side := FlankTactic2D.FlankSide.RIGHT

var _stop := 0
var _suspect: Node2D

@onready var _eye: FovDetector2D = $FovDetector2D
@onready var _alert: AlertSystem = $AlertSystem
@onready var _flank: FlankTactic2D = $FlankTactic2D
@onready var _mark: Label = $Mark


func _ready() -> void:
	_flank.flank_side = side
	_eye.target_detected.connect(func(target: Node2D) -> void: _suspect = target)
	_alert.state_changed.connect(_on_state_changed)


func _physics_process(delta: float) -> void:
	_mark.global_position = global_position + Vector2(-6, -56)
	if _flank.has_goal():
		return
	var patrolling := _alert.current_state == AlertSystem.AlertState.UNAWARE
	var goal := route[_stop] if patrolling else _eye.get_last_seen_position(_suspect)
	var gap := goal - global_position
	rotation = lerp_angle(rotation, gap.angle(), 4.0 * delta)
	velocity = gap.normalized() * 60.0 if patrolling else Vector2.ZERO
	move_and_slide()
	if patrolling and gap.length() < 6.0:
		_stop = (_stop + 1) % route.size()


func _on_state_changed(state: AlertSystem.AlertState) -> void:
	_mark.text = MARKS[state]
	_flank.target = _suspect if state == AlertSystem.AlertState.ALERT else null
