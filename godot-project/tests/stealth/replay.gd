extends Node3D
## A chase whose motion is a function of the tick, so that another process can take it up.

var tick := 0
var story := []

var _player := Node3D.new()


func _ready():
	_player.name = "Player"
	_player.add_to_group("player")
	add_child(_player)
	var squad = AlertSquad.new()
	squad.name = "Squad"
	add_child(squad)
	for index in 4:
		var guard = Node3D.new()
		var eye = FovDetector.new()
		var alert = AlertSystem.new()
		guard.name = "Guard%d" % index
		eye.name = "Eye"
		alert.name = "Alert"
		guard.rotation.y = index * 1.1
		eye.fov_angle = 70
		eye.update_interval = 0.13
		eye.min_visible_time = 0.3
		eye.min_lost_time = 0.4
		alert.detectors = [eye]
		alert.suspicion_rate = 90
		alert.suspicion_decay = 50
		alert.alert_hold_time = 1
		eye.target_detected.connect(func(_target): story.append("%d +%d" % [tick, index]))
		eye.target_lost.connect(func(_target): story.append("%d -%d" % [tick, index]))
		alert.state_changed.connect(func(state): story.append("%d %d=%d" % [tick, index, state]))
		guard.add_child(eye)
		guard.add_child(alert)
		add_child(guard)
		squad.members.append(guard)


func place():
	_player.position = Vector3(0, 0, -12 + 5 * sin(tick / 170.0)).rotated(Vector3.UP, tick / 80.0)


func play_to(last):
	while tick < last:
		tick += 1
		place()
		await get_tree().physics_frame
