extends CharacterBody2D
## A whole guard: a body, its senses, and a `ProwlGuard` that decides what it does.
##
## It needs a PursuitMap2D in the level and a player in the group "player". Its exports read and
## write the properties of its children. Copy it and make it yours.

signal mode_changed(mode: ProwlGuard.Mode)

const MARKS: Array[String] = ["", "?", "!"]
## The name of the hidden `ProwlRoute` that has a waypoint at each place of `route`.
const OWN_ROUTE := "OwnRoute"
## This metadata holds the path to the scene that `route` was saved in, since a duplicate has no
## `owner`.
const SCENE_PATH := &"_prowl_scene"
## `ProwlGuard` reads a speed of 0 as its default, so an exported 0 is sent as this tiny speed.
const STANDSTILL := 0.001

## The waypoints that it walks. Without these or a `route`, it stands at its post.
@export var patrol_route: ProwlRoute:
	get:
		var followed: ProwlRoute = _read(&"route", null)
		return null if followed == get_node_or_null(OWN_ROUTE) else followed
	set(value): _write(&"route", value if value else get_node_or_null(OWN_ROUTE))
## Places to walk between, if it has no `patrol_route`. To change them, assign a new list.
@export var route: PackedVector2Array = []:
	set(value):
		route = value
		_build_own_route()
## With a squad, it shares alarms, flanks and searches with the others.
@export var squad: AlertSquad:
	get: return _read(&"squad", null)
	set(value): _write(&"squad", value)
## With a leader, it is a companion. Give it another `team` than your enemies have.
@export var leader: Node2D:
	get: return _read(&"leader", null)
	set(value): _write(&"leader", value)
@export var role := ProwlGuard.Role.MELEE:
	get: return _read(&"role", role)
	set(value): _write(&"role", value)
## If set, the team of its `PerceptionTarget` and its detectors, in place of "guards".
@export var team := &"":
	set(value):
		var is_cleared := team != &"" and value == &""
		team = value
		_pass_team_on(&"guards" if is_cleared else team)
@export var walk_speed := 60.0:
	get: return _read_speed(&"walk_speed", walk_speed)
	set(value): _write(&"walk_speed", maxf(value, STANDSTILL))
@export var run_speed := 150.0:
	get: return _read_speed(&"run_speed", run_speed)
	set(value): _write(&"run_speed", maxf(value, STANDSTILL))
@export var look_time := 1.5:
	get: return _read(&"look_time", look_time)
	set(value): _write(&"look_time", value)
@export var search_time := 12.0:
	get: return _read(&"search_time", search_time)
	set(value): _write(&"search_time", value)

var mode: ProwlGuard.Mode:
	get: return ($ProwlGuard as ProwlGuard).get_mode() if has_node("ProwlGuard") else mode
	set(value): ($ProwlGuard as ProwlGuard).change_mode(value)

## Godot sets a scene's root before it makes the children, so the ProwlGuard's values wait here.
var _unsent := {}

@onready var _alert: AlertSystem = $AlertSystem
@onready var _overhead: Node2D = get_node_or_null("Overhead")
@onready var _meter: ColorRect = get_node_or_null("Overhead/Meter")
@onready var _mark: Label = get_node_or_null("Overhead/Mark")


func _ready() -> void:
	_send()
	if owner and not route.is_empty():
		set_meta(SCENE_PATH, get_path_to(owner))
	_build_own_route(get_node_or_null(get_meta(SCENE_PATH, ^"") as NodePath))
	_pass_team_on(team)
	_show_suspicion()
	_alert.suspicion_changed.connect(_show_suspicion.unbind(1))
	var prowl_guard: ProwlGuard = $ProwlGuard
	prowl_guard.mode_changed.connect(func(new: ProwlGuard.Mode) -> void: mode_changed.emit(new))
	if prowl_guard.pauses_with_parent:
		# A script with no `_physics_process` would count as stopped from the start.
		set_physics_process(true)


## The meter and the mark stay upright as the body turns or flips.
func _notification(what: int) -> void:
	if what == NOTIFICATION_TRANSFORM_CHANGED and is_instance_valid(_overhead):
		var handedness := signf(_overhead.global_transform.determinant())
		if handedness < 0.0:
			_overhead.scale.y *= -1.0
		# A body that is scaled to nothing has no rotation to undo.
		if handedness != 0.0:
			_overhead.global_rotation = 0.0


func _read(property: StringName, default: Variant) -> Variant:
	return _unsent.get(property, $ProwlGuard.get(property) if has_node("ProwlGuard") else default)


func _read_speed(property: StringName, usual: float) -> float:
	var speed: float = _read(property, usual)
	if is_equal_approx(speed, STANDSTILL):
		return 0.0
	return speed if speed > 0.0 else usual


func _write(property: StringName, value: Variant) -> void:
	_unsent[property] = value
	if has_node("ProwlGuard"):
		_send()


func _send() -> void:
	for property: StringName in _unsent:
		$ProwlGuard.set(property, _unsent[property])
	_unsent.clear()


func _pass_team_on(new_team: StringName) -> void:
	for part in get_children() + find_children("FovDetector*"):
		if new_team and "team" in part:
			part.set(&"team", new_team)


## Places that came with a scene are in the space of that scene, and any others are global.
func _build_own_route(scene: Node = null) -> void:
	var own_route: ProwlRoute = get_node_or_null(OWN_ROUTE)
	if not is_node_ready() or (route.is_empty() and not own_route):
		return
	if not own_route:
		own_route = ProwlRoute.new()
		own_route.name = OWN_ROUTE
		add_child(own_route, false, INTERNAL_MODE_BACK)
	for old in own_route.get_children():
		own_route.remove_child(old)
		old.queue_free()
	for place in route:
		var waypoint := ProwlWaypoint2D.new()
		waypoint.position = place
		own_route.add_child(waypoint)
		waypoint.owner = scene if scene and scene.is_ancestor_of(self) else null
	if not patrol_route:
		_write(&"route", own_route)


## A game may delete the meter or the mark.
func _show_suspicion() -> void:
	if is_instance_valid(_meter):
		_meter.scale.x = _alert.get_suspicion_ratio()
	if is_instance_valid(_mark):
		_mark.text = MARKS[_alert.current_state]
