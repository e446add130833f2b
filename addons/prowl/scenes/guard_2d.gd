extends CharacterBody2D
## A whole guard: a body, its senses, and a `ProwlGuard` for a mind.
##
## It needs a player in the group "player". In a level without a PursuitMap2D, it walks on the
## engine's navigation. Copy it and make it yours.

signal mode_changed(mode: Mode)

enum Mode { PATROL, LOOK, INVESTIGATE, CHASE, SEARCH, GO_HOME }

const Briefing := preload("res://addons/prowl/scenes/guard_briefing.gd")
const StandInMap := preload("res://addons/prowl/scenes/stand_in_map_2d.gd")
const MARKS: Array[String] = ["", "?", "!"]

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
		if _briefing and _briefing.plain_mode(value) != value:
			_briefing.mind.change_mode(value as int as ProwlGuard.Mode)

var _briefing: Briefing
var _followed: PackedVector2Array = []

@onready var _alert: AlertSystem = $AlertSystem
@onready var _overhead: Node2D = get_node_or_null("Overhead")
@onready var _legs := Briefing.part_of(self, _agent_class())


func _enter_tree() -> void:
	_find_map.call_deferred()


func _ready() -> void:
	_briefing = Briefing.new(self, [60.0, 150.0, 1.5, 12.0])
	_briefing.mind.mode_changed.connect(_on_mode_changed)
	_alert.suspicion_changed.connect(_show_suspicion.unbind(1))
	_show_suspicion()
	_brief()
	if route:
		_follow_route()
	_legs.set(&"enabled", true)


func _physics_process(_delta: float) -> void:
	if route != _followed:
		_follow_route()
	if is_instance_valid(_overhead):
		_overhead.global_rotation = 0.0
	if is_instance_valid(_legs) and not _legs.get(&"map"):
		_find_map()


func _agent_class() -> String:
	return "PursuitAgent2D"


## In a level that has no map, the guards of one viewport share a stand-in.
func _find_map() -> void:
	if not is_inside_tree() or not is_instance_valid(_legs):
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
	return "no PursuitMap2D" in str(_legs.call(&"get_setup_warnings"))


func _brief() -> void:
	if _briefing:
		_briefing.update()


func _follow_route() -> void:
	_followed = route.duplicate()
	_briefing.follow(route)


func _on_mode_changed(_mind_mode: ProwlGuard.Mode) -> void:
	var plain := _briefing.plain_mode(mode) as Mode
	if plain != mode:
		mode = plain
		mode_changed.emit(plain)


## A game may delete the meter or the mark.
func _show_suspicion() -> void:
	if has_node("Overhead/Meter"):
		($Overhead/Meter as ColorRect).scale.x = _alert.get_suspicion_ratio()
	if has_node("Overhead/Mark"):
		($Overhead/Mark as Label).text = MARKS[_alert.current_state]
