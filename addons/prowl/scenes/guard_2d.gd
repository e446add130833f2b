extends CharacterBody2D
## A whole guard: a body, its senses, and a `ProwlGuard` for a mind.
##
## It needs a player in the group "player". In a level without a PursuitMap2D, it walks on the
## engine's navigation. Copy it and make it yours.

signal mode_changed(mode: Mode)

enum Mode { PATROL, LOOK, INVESTIGATE, CHASE, SEARCH, GO_HOME }

const Stops := preload("guard_stops.gd")
const StandInMap := preload("stand_in_map_2d.gd")
const MARKS: Array[String] = ["", "?", "!"]
const DEFAULTS := {&"walk_speed": 60.0, &"run_speed": 150.0, &"look_time": 1.5, &"search_time": 12.0}
## What `mode` is in each mode of the mind that is not one of those above.
const PLAIN_MODES := {ProwlGuard.Mode.ATTACK: Mode.CHASE, ProwlGuard.Mode.FLEE: Mode.CHASE}

## The waypoints that it walks. Without these or a `route`, it stands at its post.
@export var patrol_route: ProwlRoute:
	set(value):
		patrol_route = value
		_brief()
## Global places to walk between, if it has no `patrol_route`.
@export var route: PackedVector2Array = []
## With a squad, it shares alarms, flanks and searches with the others.
@export var squad: AlertSquad:
	set(value):
		squad = value
		_brief()
@export var role := ProwlGuard.Role.MELEE:
	set(value):
		role = value
		_brief()
## If set, the team of its `PerceptionTarget` and its detectors, in place of "guards".
@export var team := &"":
	set(value):
		team = value
		_brief()
@export var walk_speed := 60.0:
	set(value):
		walk_speed = value
		_brief()
@export var run_speed := 150.0:
	set(value):
		run_speed = value
		_brief()
@export var look_time := 1.5:
	set(value):
		look_time = value
		_brief()
@export var search_time := 12.0:
	set(value):
		search_time = value
		_brief()

## It keeps its last value while the mind is `DOWN` or `MANUAL`.
var mode := Mode.PATROL:
	set(value):
		mode = value
		if _mind and _plain(_mind.get_mode()) != value:
			_mind.change_mode(value as int as ProwlGuard.Mode)

var _mind: ProwlGuard
var _stops: Stops
var _briefed := {&"role": ProwlGuard.Role.MELEE}

@onready var _alert: AlertSystem = $AlertSystem
@onready var _overhead: Node2D = $Overhead
@onready var _legs: PursuitAgent2D = _part("PursuitAgent2D", PursuitAgent2D.new)


func _enter_tree() -> void:
	_find_map.call_deferred()


func _ready() -> void:
	_mind = _part("ProwlGuard", ProwlGuard.new)
	_mind.enabled = true
	_mind.pauses_with_parent = true
	_mind.mode_changed.connect(_on_mode_changed)
	_alert.suspicion_changed.connect(_show_suspicion.unbind(1))
	_show_suspicion()
	_spare_own_settings()
	_brief()
	_follow_places()
	_legs.enabled = true


func _physics_process(_delta: float) -> void:
	_follow_places()
	_overhead.global_rotation = 0.0
	if not _legs.map:
		_find_map()


## In a level that has no map, the guards of one viewport share a stand-in.
func _find_map() -> void:
	if not is_inside_tree():
		return
	var viewport := get_viewport()
	var stand_in := viewport.get_node_or_null("ProwlStandInMap") as StandInMap
	if stand_in:
		stand_in.serve(self)
	elif _is_mapless():
		stand_in = StandInMap.new()
		stand_in.name = "ProwlStandInMap"
		stand_in.serve(self)
		viewport.add_child(stand_in, false, INTERNAL_MODE_BACK)


func _is_mapless() -> bool:
	return "no PursuitMap2D" in "".join(_legs.get_setup_warnings())


## A scene that was copied from an earlier release may lack a part.
func _part(title: String, make: Callable) -> Node:
	if not has_node(title):
		var part: Node = make.call()
		part.name = title
		add_child(part)
	return get_node(title)


## What is set on the mind stays, unless it is set here too.
func _spare_own_settings() -> void:
	for key: StringName in DEFAULTS:
		if _mind.get(key) != ClassDB.class_get_property_default_value(&"ProwlGuard", key):
			_briefed[key] = DEFAULTS[key]


## Passes on only what has changed here, so that what is set on the mind itself stays.
func _brief() -> void:
	if not _mind:
		return
	var settings := {
		&"route": patrol_route if patrol_route else _stops as ProwlRoute,
		&"squad": squad,
		&"role": role,
		&"walk_speed": maxf(walk_speed, 0.001),
		&"run_speed": maxf(run_speed, 0.001),
		&"look_time": look_time,
		&"search_time": search_time,
	}
	for key: StringName in settings:
		if not is_same(settings[key], _briefed.get(key)):
			_mind.set(key, settings[key])
	_briefed = settings
	for part in get_children():
		if team and "team" in part:
			part.set(&"team", team)


func _follow_places() -> void:
	if patrol_route or not _stops and route.is_empty():
		return
	if not _stops:
		_stops = Stops.new()
		add_child(_stops, false, INTERNAL_MODE_BACK)
		_brief()
	_stops.follow(route)


func _plain(mind_mode: ProwlGuard.Mode) -> Mode:
	if mind_mode <= ProwlGuard.Mode.GO_HOME:
		return mind_mode as int as Mode
	return PLAIN_MODES.get(mind_mode, mode)


func _on_mode_changed(_mind_mode: ProwlGuard.Mode) -> void:
	var plain := _plain(_mind.get_mode())
	if plain != mode:
		mode = plain
		mode_changed.emit(plain)


func _show_suspicion() -> void:
	var meter: ColorRect = $Overhead/Meter
	meter.scale.x = _alert.get_suspicion_ratio()
	($Overhead/Mark as Label).text = MARKS[_alert.current_state]
