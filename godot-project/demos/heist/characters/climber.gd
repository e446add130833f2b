extends Node3D
## Takes its parent up vines and onto ledges.

var _is_on_vines := false
var _mounting: Tween

@onready var _body: CharacterBody3D = get_parent()
@onready var _ledges: LedgeDetector = $LedgeDetector
@onready var _vines: VineClimber = $VineClimber


func _ready() -> void:
	_vines.top_reached.connect(_mount)
	_vines.bottom_reached.connect(let_go)


func is_busy() -> bool:
	return _is_on_vines or (_mounting != null and _mounting.is_running())


func can_grab() -> bool:
	return not is_busy() and (_vines.is_on_vine() or _ledges.find_ledge() != null)


func grab_or_let_go() -> void:
	if _is_on_vines:
		let_go()
	elif not is_busy() and not _mount():
		_is_on_vines = _vines.is_on_vine()
		_body.velocity = Vector3.ZERO


func let_go() -> void:
	_is_on_vines = false
	if _mounting:
		_mounting.kill()


func steer(heading: Vector2, delta: float) -> void:
	if _is_on_vines:
		_vines.climb(Vector2(heading.x, -heading.y), delta)
		_is_on_vines = _is_on_vines and _vines.is_on_vine()


## Whether there was a ledge to get onto.
func _mount() -> bool:
	var ledge := _ledges.find_ledge()
	if not ledge:
		return false
	_is_on_vines = false
	_body.velocity = Vector3.ZERO
	var facing := ledge.stand_transform.basis
	var hanging := Transform3D(facing, ledge.edge_position + facing.z * 0.35)
	_mounting = create_tween().set_process_mode(Tween.TWEEN_PROCESS_PHYSICS)
	_mounting.set_trans(Tween.TRANS_SINE)
	_mounting.tween_property(_body, "global_transform", hanging, 0.2 + 0.25 * ledge.height)
	_mounting.tween_property(_body, "global_position", ledge.stand_transform.origin, 0.25)
	return true
