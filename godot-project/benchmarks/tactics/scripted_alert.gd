extends Node
## AlertSystem's rule in GDScript.

signal state_changed(new_state: int)
signal suspicion_changed(level: float)

var detector: FovDetector
var level := 0.0
var state := 0
var rate := 30.0
var decay := 15.0
var threshold := 100.0

var _visible := 0


func _ready() -> void:
	detector.target_detected.connect(func(_target: Node3D) -> void: _visible += 1)
	detector.target_lost.connect(func(_target: Node3D) -> void: _visible -= 1)


func _physics_process(delta: float) -> void:
	var next := clampf(level + (rate if _visible > 0 else -decay) * delta, 0.0, threshold)
	if next == level:
		return
	level = next
	suspicion_changed.emit(level)
	var next_state := 2 if level >= threshold else int(level > 0.0)
	if next_state != state:
		state = next_state
		state_changed.emit(state)
