extends Node
## FlankTactic's rule in GDScript, for a plain parent.

signal target_reached

var target: Node3D
var move_speed := 3.0
var flank_strength := 1.0
var stop_distance := 1.0
var rotation_lerp := 0.2

var _reached := false

@onready var _parent: Node3D = get_parent()


func _physics_process(delta: float) -> void:
	if not is_instance_valid(target):
		return
	var pose := _parent.global_transform
	var gap := target.global_position - pose.origin
	gap.y = 0.0
	var distance := gap.length()
	if distance <= stop_distance:
		if not _reached:
			_reached = true
			target_reached.emit()
		return
	_reached = false
	var forward := gap / distance
	var heading := (forward + forward.cross(Vector3.UP) * flank_strength).normalized()
	var turn := (-pose.basis.z).signed_angle_to(heading, Vector3.UP)
	pose.basis = pose.basis.rotated(
		Vector3.UP, turn * (1.0 - pow(1.0 - rotation_lerp, delta * 60.0))
	)
	pose.origin += heading * minf(move_speed * delta, distance)
	_parent.global_transform = pose
