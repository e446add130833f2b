extends CharacterBody3D
## A whole guard: a body, its senses, and a `ProwlGuard` for a mind.
##
## It needs a PursuitMap in the level and a player in the group "player".
## Copy it and make it yours.

signal mode_changed(mode: Mode)

enum Mode { PATROL, LOOK, INVESTIGATE, CHASE, SEARCH, GO_HOME }

const Briefing := preload("res://addons/prowl/scenes/guard_briefing.gd")
const MARKS: Array[String] = ["", "?", "!"]

## The waypoints that it walks. Without these or a `route`, it stands at its post.
@export var patrol_route: ProwlRoute:
	set(value):
		patrol_route = value
		_brief()
## Global places to walk between, if it has no `patrol_route`.
@export var route: PackedVector3Array = []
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
@export var walk_speed := 1.5:
	set(value):
		walk_speed = value
		_brief()
@export var run_speed := 3.5:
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
var _followed: PackedVector3Array = []

@onready var _alert: AlertSystem = $AlertSystem


func _ready() -> void:
	_briefing = Briefing.new(self, [1.5, 3.5, 1.5, 12.0])
	_briefing.mind.mode_changed.connect(_on_mode_changed)
	_alert.suspicion_changed.connect(_show_suspicion.unbind(1))
	_show_suspicion()
	_brief()
	if route:
		_follow_route()


func _physics_process(_delta: float) -> void:
	if route != _followed:
		_follow_route()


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
	if has_node("Meter"):
		var meter: Sprite3D = $Meter
		meter.visible = _alert.suspicion_level > 0.0
		meter.scale.x = maxf(_alert.get_suspicion_ratio(), 0.01)
	if has_node("Mark"):
		($Mark as Label3D).text = MARKS[_alert.current_state]
