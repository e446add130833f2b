extends CharacterBody3D
## Walks, vaults low ledges, mantles high ones and climbs vines.

signal acted(action: String)

const Controls := preload("../shared/controls.gd")
const SPEED := 3.5
const HIGHEST_VAULT := 1.1

## A scripted run sets this in place of the keyboard.
var heading := Vector2.ZERO
var on_vines := false
var is_mounting := false

@onready var _ledges: LedgeDetector = $LedgeDetector
@onready var _vines: VineClimber = $VineClimber


func _ready() -> void:
	_vines.top_reached.connect(_on_top_reached)
	_vines.bottom_reached.connect(func() -> void: on_vines = false)


func _physics_process(delta: float) -> void:
	if not Controls.is_scripted():
		heading = Controls.direction()
	$Model.set("reaches_up", on_vines or is_mounting)
	if is_mounting:
		return
	if on_vines:
		_vines.climb(Vector2(heading.x, -heading.y), delta)
		on_vines = on_vines and _vines.is_on_vine()
		return
	velocity = Vector3(heading.x * SPEED, velocity.y, heading.y * SPEED) + get_gravity() * delta
	if heading != Vector2.ZERO:
		rotation.y = lerp_angle(rotation.y, atan2(-heading.x, -heading.y), 14.0 * delta)
	move_and_slide()


func _unhandled_key_input(event: InputEvent) -> void:
	if Controls.is_press(event, KEY_SPACE):
		act()


## What the ledge detector makes of the wall ahead.
func verdict() -> String:
	var names := ClassDB.class_get_enum_constants("LedgeDetector", "Rejection")
	return names[_ledges.get_rejection()]


## Climbs what is ahead, or lets go.
func act() -> void:
	if is_mounting:
		return
	var hit := _ledges.find_ledge()
	if hit:
		_mount(hit)
	elif on_vines or _vines.is_on_vine():
		on_vines = not on_vines
		acted.emit("on the vines" if on_vines else "let go")
	else:
		acted.emit("refused: " + verdict())


func _on_top_reached() -> void:
	var hit := _ledges.find_ledge()
	if hit:
		acted.emit("top_reached")
		_mount(hit)


func _mount(hit: LedgeHit) -> void:
	var vaults := hit.height <= HIGHEST_VAULT
	acted.emit("%s %.2f m" % ["vault" if vaults else "mantle", hit.height])
	is_mounting = true
	on_vines = false
	var outward := hit.stand_transform.basis.z
	var hanging := hit.edge_position + outward * 0.4
	var lined_up := Transform3D(hit.stand_transform.basis, hanging + Vector3.DOWN * hit.height)
	var landing := hit.stand_transform.origin - (Vector3.ZERO if hit.can_stand else outward * 0.5)
	var tween := create_tween().set_process_mode(Tween.TWEEN_PROCESS_PHYSICS)
	tween.set_trans(Tween.TRANS_SINE)
	tween.tween_property(self, "global_transform", lined_up, 0.12)
	tween.tween_property(self, "global_position", hanging, 0.18 if vaults else 0.6)
	tween.tween_property(self, "global_position", landing, 0.15 if vaults else 0.3)
	await tween.finished
	velocity = Vector3.ZERO
	is_mounting = false
