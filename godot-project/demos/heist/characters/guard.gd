extends "res://addons/prowl/scenes/guard_3d.gd"
## The ready guard with a figure, and a back to be crept up on. `ProwlGuard` does all its thinking.

const Figure := preload("figure.gd")
const Handle := preload("../fixtures/handle.gd")
const Lamp := preload("../fixtures/lamp.gd")
const Thief := preload("thief.gd")
const OUTFITS := {
	ProwlGuard.MELEE: Figure.Outfit.GUARD,
	ProwlGuard.RANGED: Figure.Outfit.MARKSMAN,
	ProwlGuard.CIVILIAN: Figure.Outfit.SERVANT,
}
const CONE_COLORS: Array[Color] = [Color("fff1c9"), Color("ffc233"), Color("ff4a3d70")]

var saved: Array[StringName] = [&"global_transform"]

@onready var mind: ProwlGuard = $ProwlGuard
@onready var _agent: PursuitAgent = $PursuitAgent
@onready var _cone: FovDisplay = $FovDetector/FovDisplay
@onready var _figure: Figure = $Figure
@onready var _back: Handle = $Back
@onready var _layer := collision_layer


func _ready() -> void:
	super()
	_figure.outfit = OUTFITS[role]
	_back.used.connect(_on_taken_down)
	mind.mode_changed.connect(_lie_or_stand)
	mind.evidence_reached.connect(_on_evidence_reached)


func _physics_process(_delta: float) -> void:
	_figure.pose = _pose()
	var is_off_guard := _alert.current_state != AlertSystem.ALERT or role == ProwlGuard.CIVILIAN
	_back.prompt = "Take down" if is_off_guard and mind.get_mode() != ProwlGuard.DOWN else ""
	(_cone.material_override as StandardMaterial3D).albedo_color = CONE_COLORS[_alert.current_state]


func _pose() -> Figure.Pose:
	if mind.get_mode() == ProwlGuard.DOWN:
		return Figure.Pose.DOWN
	if _agent.get_current_link() is PursuitLink:
		return Figure.Pose.CLIMBING
	if mind.get_mode() == ProwlGuard.FLEE:
		return Figure.Pose.PANICKED
	if mind.is_taking_cover():
		return Figure.Pose.CROUCHED
	var is_aiming := role == ProwlGuard.RANGED and mind.get_mode() == ProwlGuard.ATTACK
	return Figure.Pose.AIMING if is_aiming else Figure.Pose.UPRIGHT


func _on_taken_down(thief: Thief) -> void:
	thief.strike()
	mind.knock_out()


func _on_evidence_reached(evidence: Node) -> void:
	if evidence is Lamp:
		_figure.strike()
		(evidence as Lamp).is_lit = true


## The others step over one who is down.
func _lie_or_stand(new_mode: ProwlGuard.Mode) -> void:
	var is_up := new_mode != ProwlGuard.DOWN
	collision_layer = _layer if is_up else 0
	_agent.avoidance_enabled = is_up
	_cone.visible = is_up
