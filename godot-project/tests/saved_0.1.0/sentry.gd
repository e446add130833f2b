extends CharacterBody3D


func _ready() -> void:
	$AlertSystem.detectors = [$FovDetector]
	$AlertSystem.alert_hold_time = 5.0
	$AlertSystem.state_changed.connect(_on_state_changed)
	$FlankTactic.face_target = true


func _on_state_changed(state: AlertSystem.AlertState) -> void:
	var alarmed := state == AlertSystem.AlertState.ALERT
	$FlankTactic.target = get_tree().get_first_node_in_group("player") if alarmed else null
