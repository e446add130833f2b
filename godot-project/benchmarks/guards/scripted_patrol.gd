extends CharacterBody3D
## A patrolling guard with its behaviour in GDScript, as the peer of `ProwlGuard`.

enum Mode { PATROL, LOOK, CHASE }

const MARKS: Array[String] = ["", "?", "!"]

var route: PackedVector3Array = []
var walk_speed := 1.5
var mode := Mode.PATROL

var _stop := 0
var _looked_at := Vector3.INF

@onready var _eye: FovDetector = $FovDetector
@onready var _alert: AlertSystem = $AlertSystem
@onready var _flank: FlankTactic = $FlankTactic
@onready var _agent: PursuitAgent = $PursuitAgent


## The meter is drawn only when it changes, as the ready guard's is.
func _ready() -> void:
	_alert.suspicion_changed.connect(_show_suspicion.unbind(1))


func _physics_process(_delta: float) -> void:
	if mode != Mode.CHASE:
		_flank.stop()
	var seen := _eye.get_visible_targets()
	var known := _alert.get_last_known_position()
	var is_alert := _alert.current_state == AlertSystem.AlertState.ALERT
	var has_news := known.is_finite() and known != _looked_at
	_looked_at = known
	if has_news or not seen.is_empty():
		mode = Mode.CHASE if is_alert else Mode.LOOK
	if mode == Mode.PATROL and _go_to(route[_stop % route.size()], walk_speed):
		_stop += 1


func _go_to(place: Vector3, speed: float) -> bool:
	if place == _agent.target_position:
		return _is_idle()
	_agent.move_speed = speed
	_agent.target_position = place
	return not place.is_finite()


func _is_idle() -> bool:
	var is_blocked := _agent.get_next_path_position().distance_to(global_position) < 0.2
	return not _agent.has_goal() or _agent.is_target_reached() or is_blocked


func _show_suspicion() -> void:
	var meter: Sprite3D = $Meter
	meter.visible = _alert.suspicion_level > 0.0
	meter.scale.x = maxf(_alert.get_suspicion_ratio(), 0.01)
	($Mark as Label3D).text = MARKS[_alert.current_state]
