@tool
extends Node3D
## A jointed person. Its legs keep pace with however it is moved, and `pose` gives the rest.

enum Outfit { THIEF, GUARD, MARKSMAN, SERVANT }
enum Pose { UPRIGHT, CROUCHED, CLIMBING, AIMING, PANICKED, DOWN }

## The coat, the trousers, and the names of what else is worn.
const OUTFITS := {
	Outfit.THIEF: [Color("3fb6b0"), Color("2b3f55"), ["Hood"]],
	Outfit.GUARD: [Color("d1493f"), Color("2c3350"), ["Cap", "Baton"]],
	Outfit.MARKSMAN: [Color("e08a2e"), Color("2c3350"), ["Cap", "Rifle"]],
	Outfit.SERVANT: [Color("8f7fc4"), Color("54487f"), ["Bonnet", "Apron"]],
}
const STANDING_HIPS := 0.93
const BLOW_TIME := 0.4

@export var outfit := Outfit.GUARD:
	set(value):
		outfit = value
		if is_node_ready():
			_dress()

var pose := Pose.UPRIGHT

var _speed := 0.0
var _phase := 0.0
var _blow_left := 0.0

@onready var _last_place := global_position
@onready var _hips: Node3D = $Hips
@onready var _chest: Node3D = $Hips/Chest
@onready var _arms: Array[Node3D] = [$Hips/Chest/LeftArm, $Hips/Chest/RightArm]
@onready var _legs: Array[Node3D] = [$Hips/LeftLeg, $Hips/RightLeg]


func _ready() -> void:
	_dress()
	set_physics_process(not Engine.is_editor_hint())


func _physics_process(delta: float) -> void:
	var step := global_position - _last_place
	_last_place = global_position
	var distance := step.length() if pose == Pose.CLIMBING else Vector2(step.x, step.z).length()
	_speed = lerpf(_speed, minf(distance / maxf(delta, 1e-6), 6.0), 0.25)
	_phase += _speed * delta * TAU / (1.0 + 0.33 * _speed)
	_blow_left = maxf(_blow_left - delta, 0.0)
	var ease_in := 1.0 - exp(-(7.0 if pose == Pose.DOWN else 18.0) * delta)
	_pose_trunk(ease_in)
	for side in 2:
		var swing := _phase + PI * side
		_bend(_legs[side], _leg_angles(swing), ease_in)
		_bend(_arms[side], _arm_angles(swing + PI, side == 1), ease_in)


## Swings the right arm overhand, to hit or to throw.
func strike() -> void:
	_blow_left = BLOW_TIME


func _dress() -> void:
	var clothes: Array = OUTFITS[outfit]
	var cloths: Array[MeshInstance3D] = [$Hips/Chest/Coat, $Hips/Seat]
	for index in 2:
		var cloth := cloths[index].material_override as StandardMaterial3D
		cloth.albedo_color = clothes[index]
		# So that the player can make people out in the dark.
		cloth.emission = cloth.albedo_color * 0.3
	for extra: Node3D in find_children("*", "Node3D"):
		if extra.is_in_group(&"accessories"):
			extra.visible = String(extra.name) in clothes[2]


func _pose_trunk(weight: float) -> void:
	var height := STANDING_HIPS - 0.012 * _speed * (1.0 - cos(2.0 * _phase))
	var lean := -0.06 * _speed
	if pose == Pose.CROUCHED:
		height -= 0.33
		lean = -0.8
	elif pose == Pose.DOWN:
		height = 0.18
	_hips.position.y = lerpf(_hips.position.y, height, weight)
	_hips.rotation.x = lerpf(_hips.rotation.x, -PI / 2.0 if pose == Pose.DOWN else 0.0, weight)
	_chest.rotation.x = lerpf(_chest.rotation.x, lean, weight)
	_chest.rotation.y = lerpf(_chest.rotation.y, -0.2 * _stride() * sin(_phase), weight)
	($Hips/Chest/Head as Node3D).rotation.x = -0.7 * _chest.rotation.x


## At the hip and at the knee. Forward is positive.
func _leg_angles(swing: float) -> Vector2:
	var walk := Vector2(sin(swing), -1.6 * maxf(cos(swing), 0.0)) * _stride()
	match pose:
		Pose.CROUCHED:
			return Vector2(1.0, -1.7) + walk * 0.9
		Pose.CLIMBING:
			return Vector2(0.9, -1.2) + Vector2(0.6, -0.6) * sin(swing)
	return walk


## At the shoulder and at the elbow.
func _arm_angles(swing: float, is_right: bool) -> Vector2:
	if is_right and _blow_left > 0.0:
		return Vector2(2.9, 1.0) if _blow_left > BLOW_TIME / 2.0 else Vector2(0.7, 0.1)
	match pose:
		Pose.CLIMBING, Pose.PANICKED, Pose.DOWN:
			return Vector2(2.6 + 0.4 * sin(swing), 0.3)
		Pose.AIMING:
			return Vector2(1.35, 0.2) if is_right else Vector2(1.0, 0.8)
		Pose.CROUCHED:
			return Vector2(0.6 + sin(swing) * _stride(), 1.2)
	return Vector2(0.9 * sin(swing) * _stride(), 0.2 + 0.25 * _speed)


func _stride() -> float:
	return minf(0.4 * sqrt(_speed), 0.85)


func _bend(limb: Node3D, angles: Vector2, weight: float) -> void:
	var joint: Node3D = limb.get_node("Joint")
	limb.rotation.x = lerpf(limb.rotation.x, angles.x, weight)
	joint.rotation.x = lerpf(joint.rotation.x, angles.y, weight)
