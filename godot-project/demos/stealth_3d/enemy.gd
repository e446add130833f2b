extends CharacterBody3D
## A sentry with the familiar tree: an Area3D and a RayCast3D under the detector, and an
## AlertSystem that this script drives by hand.

const MARKS: Array[String] = ["", "?", "!"]

var _sweep := 0.0

@onready var _eye: FovDetector = $FovDetector
@onready var _alert: AlertSystem = $AlertSystem
@onready var _mark: Label3D = $Mark
@onready var _post_angle := rotation.y


func _physics_process(delta: float) -> void:
	var seen := _eye.get_visible_targets()
	_alert.update_detection(not seen.is_empty(), delta)
	_mark.text = MARKS[_alert.current_state]
	_sweep += delta
	var wanted := _post_angle + sin(_sweep * 0.6) * 0.6
	if not seen.is_empty():
		var gap := seen[0].global_position - global_position
		wanted = atan2(-gap.x, -gap.z)
	rotation.y = lerp_angle(rotation.y, wanted, 5.0 * delta)
