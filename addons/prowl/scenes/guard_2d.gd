extends CharacterBody2D
## A whole guard: it patrols, looks, investigates, chases and flanks, searches and goes home.
##
## It needs a PursuitMap2D in the level, or else a NavigationRegion2D, and a player in the group
## "player". Copy it and make it yours.

signal mode_changed(mode: Mode)

enum Mode { PATROL, LOOK, INVESTIGATE, CHASE, SEARCH, GO_HOME }

const MARKS: Array[String] = ["", "?", "!"]

## Global places to walk between. Without any, it stands at its post.
@export var route: PackedVector2Array = []
## With a squad, it shares alarms, flanks and searches with the others.
@export var squad: AlertSquad
@export var walk_speed := 60.0
@export var run_speed := 150.0
@export var look_time := 1.5
@export var search_time := 12.0

var mode := Mode.PATROL

var _time := 0.0
var _ticks := 0
var _stop := 0
var _goal := Vector2.INF
var _speed := 0.0
var _looked_at := Vector2.INF

@onready var _eye: FovDetector2D = $FovDetector2D
@onready var _alert: AlertSystem = $AlertSystem
@onready var _flank: FlankTactic2D = $FlankTactic2D
@onready var _agent: NavigationAgent2D = $NavigationAgent2D
@onready var _legs: PursuitAgent2D = get_node_or_null("PursuitAgent2D")
@onready var _post := global_transform


func _ready() -> void:
	if squad and not self in squad.members:
		squad.members.append(self)


func _physics_process(delta: float) -> void:
	_time += delta
	_ticks += 1
	if _legs and _legs.enabled != _has_map():
		_legs.enabled = _has_map()
		_halt()
	# The squad hands its target to every member, and one that cannot see it must not follow it.
	if mode != Mode.CHASE:
		_flank.stop()
	_show_suspicion()
	var seen := _eye.get_visible_targets()
	var known := _alert.get_last_known_position_2d()
	var is_alert := _alert.current_state == AlertSystem.AlertState.ALERT
	var has_news := known.is_finite() and known != _looked_at
	_looked_at = known
	if _has_map():
		known += _way_to_feet(_alert.get_last_known_target() as CollisionObject2D)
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
			if _go_to(known, walk_speed) or _time > search_time:
				_enter(Mode.SEARCH)
		Mode.SEARCH:
			_search(delta)
		Mode.GO_HOME:
			if _go_to(_post.origin, walk_speed):
				_enter(Mode.PATROL)
	_walk(delta)


func _enter(new_mode: Mode) -> void:
	if new_mode != mode:
		mode = new_mode
		_time = 0.0
		_flank.stop()
		_halt()
		mode_changed.emit(mode)


func _patrol(delta: float) -> void:
	if route.is_empty():
		_turn_to(global_position + _post.x, delta)
	elif _go_to(route[_stop % route.size()], walk_speed):
		_stop += 1


func _chase(seen: Array[Node2D], known: Vector2) -> void:
	if seen.is_empty():
		# It runs to where the target was, not to where it is.
		_flank.stop()
		if _go_to(known, run_speed) or _alert.current_state != AlertSystem.AlertState.ALERT:
			_enter(Mode.SEARCH)
	else:
		_flank_round(seen[0])


func _flank_round(target: Node2D) -> void:
	_halt()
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
		var place := squad.get_search_point_2d(self) if asks else Vector2.INF
		if _go_to(place, walk_speed):
			rotate(2.0 * delta)


## Whether it is there, or has nowhere to go.
func _go_to(place: Vector2, speed: float) -> bool:
	_speed = speed
	if place != _goal:
		_goal = place
		if _has_map():
			_legs.move_speed = speed
			_legs.target_position = place
		elif place.is_finite():
			_agent.target_position = place
	return _is_idle()


## The origin of a sprite that stands by a wall may be beyond it.
func _way_to_feet(body: CollisionObject2D) -> Vector2:
	if body and body.get_shape_owners():
		var shape := body.shape_owner_get_transform(body.get_shape_owners()[0])
		return body.global_transform.basis_xform(shape.origin)
	return Vector2.ZERO


func _has_map() -> bool:
	return _legs != null and _legs.map != null


func _is_idle() -> bool:
	if not _goal.is_finite():
		return true
	if not _has_map():
		return _agent.is_navigation_finished()
	if _legs.get_status() == PursuitAgent2D.UNREACHABLE:
		return _legs.get_remaining_distance() < _legs.stop_distance
	return _legs.get_status() in [PursuitAgent2D.ARRIVED, PursuitAgent2D.BLOCKED]


func _halt() -> void:
	_goal = Vector2.INF
	if _legs:
		_legs.stop()


func _walk(delta: float) -> void:
	if not (_has_map() or _is_idle()):
		var next := _agent.get_next_path_position()
		velocity = global_position.direction_to(next) * _speed
		_turn_to(next, delta)
		move_and_slide()


func _turn_to(place: Vector2, delta: float) -> void:
	if place.is_finite():
		var wanted := global_position.angle_to_point(place)
		global_rotation = lerp_angle(global_rotation, wanted, 5.0 * delta)


func _show_suspicion() -> void:
	($Overhead as Node2D).global_rotation = 0.0
	var meter: ColorRect = $Overhead/Meter
	meter.scale.x = _alert.get_suspicion_ratio()
	($Overhead/Mark as Label).text = MARKS[_alert.current_state]
