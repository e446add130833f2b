extends PursuitDoor
## A hinged door. Agents open it by themselves; let your player set [member PursuitDoor.open].
##
## Copy it and make it yours.

## Degrees that the leaf swings, toward the door's -Z.
@export_range(-170.0, 170.0) var swing := 90.0

@onready var _leaf: AnimatableBody3D = $Leaf
@onready var _angle := _wanted_angle()


func _physics_process(delta: float) -> void:
	var share := delta / open_time if open_time > delta else 1.0
	_angle = move_toward(_angle, _wanted_angle(), absf(deg_to_rad(swing)) * share)
	if not is_equal_approx(_leaf.rotation.y, _angle):
		_leaf.rotation.y = _angle


func _wanted_angle() -> float:
	return deg_to_rad(swing) if open else 0.0
