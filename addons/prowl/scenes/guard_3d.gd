extends CharacterBody3D
## A whole guard: it patrols, looks, investigates, chases and flanks, searches and goes home.
##
## It needs a PursuitMap in the level and a player in the group "player".
## Copy it and make it yours.

signal mode_changed(mode: Mode)

enum Mode { PATROL, LOOK, INVESTIGATE, CHASE, SEARCH, GO_HOME }

const MARKS: Array[String] = ["", "?", "!"]
## Metres within which it is at the end of a path, and beyond which it has got further.
const NEAR := 0.2
const STRIDE := 4.0

## Global places to walk between. Without any, it stands at its post.
@export var route: PackedVector3Array = []
## With a squad, it shares alarms, flanks and searches with the others.
@export var squad: AlertSquad
@export var walk_speed := 1.5
@export var run_speed := 3.5
@export var look_time := 1.5
@export var search_time := 12.0

var mode := Mode.PATROL

var _time := 0.0
var _ticks := 0
var _stop := 0
var _looked_at := Vector3.INF
var _passed := Vector3.ZERO

@onready var _eye: FovDetector = $FovDetector
@onready var _alert: AlertSystem = $AlertSystem
@onready var _flank: FlankTactic = $FlankTactic
@onready var _agent: PursuitAgent = $PursuitAgent
@onready var _post := global_transform


func _ready() -> void:
	if squad and not self in squad.members:
		squad.members.append(self)


func _physics_process(delta: float) -> void:
	_time += delta
	_ticks += 1
	# The squad hands its target to every member, and one that cannot see it must not follow it.
	if mode != Mode.CHASE:
		_flank.stop()
	_show_suspicion()
	var seen := _eye.get_visible_targets()
	var known := _alert.get_last_known_position()
	var is_alert := _alert.current_state == AlertSystem.AlertState.ALERT
	var has_news := known.is_finite() and known != _looked_at
	_looked_at = known
	if is_alert and (has_news or not seen.is_empty()):
		_enter(Mode.CHASE)
	elif not is_alert and (has_news or not seen.is_empty()) and mode != Mode.CHASE:
		_enter(Mode.LOOK)
	match mode:
		Mode.PATROL:
			_patrol(delta)
		Mode.LOOK:
			_turn_to(known, delta)
			if seen.is_empty() and _time > look_time:
				_enter(Mode.INVESTIGATE)
		Mode.CHASE:
			_chase(seen, known)
		Mode.INVESTIGATE:
			_investigate(known)
		Mode.SEARCH:
			_search(delta)
		Mode.GO_HOME:
			if _go_to(_post.origin, walk_speed):
				_enter(Mode.PATROL)


func _enter(new_mode: Mode) -> void:
	if new_mode != mode:
		mode = new_mode
		_time = 0.0
		_flank.stop()
		_halt()
		mode_changed.emit(mode)


func _patrol(delta: float) -> void:
	if route.is_empty():
		_turn_to(global_position - _post.basis.z, delta)
	elif _go_to(route[_stop % route.size()], walk_speed):
		_stop += 1


## The way may be longer than its memory, so it gives up only when it gets no further.
func _investigate(known: Vector3) -> void:
	if global_position.distance_to(_passed) > STRIDE:
		_passed = global_position
		_time = 0.0
	var place := known if known.is_finite() else _agent.target_position
	if _go_to(place, walk_speed) or _time > search_time:
		_enter(Mode.SEARCH)


func _chase(seen: Array[Node3D], known: Vector3) -> void:
	if seen.is_empty():
		# It runs to where the target was, not to where it is.
		_flank.stop()
		if _go_to(known, run_speed) or _alert.current_state != AlertSystem.AlertState.ALERT:
			_enter(Mode.SEARCH)
	else:
		_flank_round(seen[0])


func _flank_round(target: Node3D) -> void:
	if _flank.target == target:
		return
	_flank.move_speed = run_speed
	if squad:
		squad.assign_flanks(target)
	_flank.target = target


func _search(delta: float) -> void:
	if _time > search_time:
		_alert.reset()
		_enter(Mode.GO_HOME)
	elif _is_idle():
		var asks := squad != null and _ticks % 30 == 0
		var place := squad.get_search_point(self) if asks else Vector3.INF
		if _go_to(place, walk_speed):
			rotate_y(2.0 * delta)


## Whether it is there, or has nowhere to go.
func _go_to(place: Vector3, speed: float) -> bool:
	if place == _agent.target_position:
		return _is_idle()
	_agent.move_speed = speed
	_agent.target_position = place
	return not place.is_finite()


func _is_idle() -> bool:
	return not _agent.has_goal() or _agent.is_target_reached() or _is_as_near_as_it_gets()


## Whether it stands at the end of its path, to a place that is walled off or too high up.
func _is_as_near_as_it_gets() -> bool:
	var reach := _agent.stop_distance + 0.01
	if not _is_near(_agent.get_next_path_position(), reach + NEAR):
		return false
	var path := _agent.get_current_path()
	if path.points.is_empty():
		return false
	if path.status == PursuitPath.Status.COMPLETE:
		return path.length < 2.0 * reach and _is_near(path.points[-1], reach)
	return path.status == PursuitPath.Status.UNREACHABLE and path.length < NEAR


func _is_near(place: Vector3, reach: float) -> bool:
	var gap := place - global_position
	return Vector2(gap.x, gap.z).length() < reach


func _halt() -> void:
	_agent.stop()


func _turn_to(place: Vector3, delta: float) -> void:
	if place.is_finite():
		var gap := place - global_position
		global_rotation.y = lerp_angle(global_rotation.y, atan2(-gap.x, -gap.z), 5.0 * delta)


func _show_suspicion() -> void:
	var meter: Sprite3D = $Meter
	meter.visible = _alert.suspicion_level > 0.0
	meter.scale.x = maxf(_alert.get_suspicion_ratio(), 0.01)
	($Mark as Label3D).text = MARKS[_alert.current_state]
