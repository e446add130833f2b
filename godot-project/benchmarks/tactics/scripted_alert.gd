extends Node
## AlertSystem's rule in GDScript.

signal state_changed(new_state: int)
signal suspicion_changed(level: float)

var detector: FovDetector
var suspicion_level := 0.0
var state := 0
var rate := 30.0
var decay := 15.0
var threshold := 100.0

var _visible := 0


func _ready() -> void:
	detector.target_detected.connect(func(_target: Node3D) -> void: _visible += 1)
	detector.target_lost.connect(func(_target: Node3D) -> void: _visible -= 1)


func _physics_process(delta: float) -> void:
	var next := clampf(suspicion_level + (rate if _visible > 0 else -decay) * delta, 0.0, threshold)
	if next == suspicion_level:
		return
	suspicion_level = next
	suspicion_changed.emit(suspicion_level)
	var next_state := 2 if suspicion_level >= threshold else int(suspicion_level > 0.0)
	if next_state != state:
		state = next_state
		state_changed.emit(state)
