@tool
extends Node3D
## A person, 1.8 m tall and facing -Z, whose limbs swing as it is carried about.

const Parts := preload("parts.gd")
const DARK := Color("232a3a")

@export var color := Color("ef6f6c")
@export var has_rifle := false

var reaches_up := false

var _limbs: Array[Node3D] = []
var _stride := 0.0
var _swing := 0.0

@onready var _last_position := global_position


func _ready() -> void:
	Parts.add(self, Parts.capsule(0.25, 0.8), color, Vector3(0, 1.1, 0))
	Parts.add(self, Parts.cone(0.26, 0.26, 0.09, 12), DARK, Vector3(0, 0.92, 0))
	Parts.add(self, Parts.capsule(0.19, 0.4), color.lightened(0.25), Vector3(0, 1.62, 0))
	Parts.add(self, Parts.capsule(0.07, 0.32), DARK, Vector3(0, 1.64, -0.14)).rotate_z(PI / 2)
	for side: float in [-1.0, 1.0]:
		_add_limb(Vector3(0.31 * side, 1.36, 0), 0.08, 0.66, color.darkened(0.15))
		_add_limb(Vector3(0.13 * side, 0.8, 0), 0.11, 0.86, color.darkened(0.45))
	if has_rifle:
		Parts.add(self, Parts.capsule(0.06, 1.0), DARK, Vector3(0.2, 1.3, -0.5)).rotate_x(PI / 2)
	set_physics_process(not Engine.is_editor_hint())


func _physics_process(delta: float) -> void:
	var moved := global_position.distance_to(_last_position)
	_last_position = global_position
	_stride += minf(moved * 4.0, 14.0 * delta)
	_swing = lerpf(_swing, minf(moved / maxf(delta, 1e-6) * 0.4, 0.8), 10.0 * delta)
	for index in _limbs.size():
		var is_raised := reaches_up and index % 2 == 0
		var angle := sin(_stride) * _swing * (1.0 if index in [0, 3] else -1.0)
		_limbs[index].rotation.x = 2.5 + angle / 2.0 if is_raised else angle


func fall() -> void:
	var fallen := Transform3D(Basis(Vector3.RIGHT, PI / 2), Vector3.UP * 0.25)
	create_tween().tween_property(self, "transform", fallen, 0.35)


func _add_limb(joint: Vector3, radius: float, length: float, shade: Color) -> void:
	var limb := Node3D.new()
	limb.position = joint
	add_child(limb, false, INTERNAL_MODE_BACK)
	Parts.add(limb, Parts.capsule(radius, length), shade, Vector3.DOWN * (length / 2.0 - 0.06))
	_limbs.append(limb)
