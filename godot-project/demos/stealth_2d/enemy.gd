extends CharacterBody2D
## A sentry with the familiar tree: an Area2D and a RayCast2D under the detector, and an
## AlertSystem that this script drives by hand.

const MARKS: Array[String] = ["", "?", "!"]

var _sweep := 0.0

@onready var _eye: FovDetector2D = $FovDetector2D
@onready var _alert: AlertSystem = $AlertSystem
@onready var _mark: Label = $Mark
@onready var _post_angle := rotation


func _physics_process(delta: float) -> void:
	var seen := _eye.get_visible_targets()
	_alert.update_detection(not seen.is_empty(), delta)
	_mark.text = MARKS[_alert.current_state]
	_mark.global_position = global_position + Vector2(-6, -56)
	_sweep += delta
	var wanted := _post_angle + sin(_sweep * 0.6) * 0.6
	if not seen.is_empty():
		wanted = global_position.angle_to_point(seen[0].global_position)
	rotation = lerp_angle(rotation, wanted, 5.0 * delta)
