extends "res://addons/prowl/scenes/guard_3d.gd"
## The ready guard with a rifle, grenades and health. `ProwlGuard` does all its thinking.

const Grenade := preload("grenade.gd")
const Gunfire := preload("gunfire.gd")
const Figure := preload("../shared/figure.gd")
const STANDING_HEIGHT := 1.8
const CROUCHING_HEIGHT := 1.0
## Seconds between shots.
const SHOT_TIME := 0.55
## Radians by which a shot may miss its mark.
const SPREAD := 0.06
## Seconds for which a target has to keep out of sight to be thrown a grenade.
const GRENADE_PATIENCE := 6.0

@export var color := Color("ef6f6c")
@export var health := 6.0
@export var grenades := 0

var _until_shot := 0.0
var _time_without_shot := 0.0
var _figure := Figure.new()

@onready var mind: ProwlGuard = $ProwlGuard
@onready var _shape: CollisionShape3D = $Shape


func _ready() -> void:
	super()
	$Model.free()
	_figure.color = color
	_figure.has_rifle = true
	add_child(_figure)


func _physics_process(delta: float) -> void:
	if health <= 0.0:
		return
	_move_height_toward(CROUCHING_HEIGHT if mind.is_crouching() else STANDING_HEIGHT, delta)
	var target := mind.get_target() as Node3D
	_until_shot -= delta
	_time_without_shot = _time_without_shot + delta if mode == ProwlGuard.CHASE else 0.0
	if mode == ProwlGuard.ATTACK and _until_shot <= 0.0:
		_until_shot = SHOT_TIME * randf_range(0.8, 1.2)
		Gunfire.shoot(self, target.call(&"chest"), SPREAD)
	elif grenades > 0 and _time_without_shot > GRENADE_PATIENCE:
		_throw_at_last_known_place()


func chest() -> Vector3:
	return _shape.global_position + Vector3.UP * 0.4


func take_hit(attacker: Node, damage: float) -> void:
	health -= damage
	# The report comes first, so that a shot that kills still alerts the squad.
	mind.report_hit(attacker, damage)
	if health <= 0.0:
		mind.knock_out()
		collision_layer = 0
		_figure.fall()


## Soldiers throw one grenade at a time.
func _throw_at_last_known_place() -> void:
	var place := _alert.get_last_known_position()
	var distance := place.distance_to(global_position)
	if (
		distance > 1.5 * Grenade.RADIUS
		and distance < Grenade.RANGE
		and not get_tree().has_group(&"grenades")
	):
		grenades -= 1
		_time_without_shot = 0.0
		Grenade.new().throw(self, place)


## The collision shape shrinks with the figure, so low cover stops shots and hides the soldier.
func _move_height_toward(wanted: float, delta: float) -> void:
	var capsule := _shape.shape as CapsuleShape3D
	if not is_equal_approx(capsule.height, wanted):
		capsule.height = move_toward(capsule.height, wanted, 5.0 * delta)
		_shape.position.y = capsule.height / 2.0
		_figure.scale.y = capsule.height / STANDING_HEIGHT
