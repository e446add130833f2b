extends "../suite.gd"
## AlertSystem and FlankTactic on 1,000 plain nodes, against the same in GDScript.

const ScriptedAlert := preload("scripted_alert.gd")
const ScriptedFlank := preload("scripted_flank.gd")

var _guards: Array[Node3D] = []
var _target := Node3D.new()


func run() -> void:
	add_child(_target)
	_target.add_to_group("player")
	for index in 1000:
		_guards.append(Node3D.new())
		add_child(_guards[-1])
	await _compare("FlankTactic", _flank)
	for guard in _guards:
		var eye := FovDetector.new()
		eye.fov_angle = 360
		eye.update_interval = 1000
		guard.add_child(eye)
	await _compare("AlertSystem, all rising", _alert.bind(1))
	await _compare("AlertSystem, a tenth rising", _alert.bind(10))


func _compare(title: String, make: Callable) -> void:
	var contenders := {}
	for contender: String in ["none", "prowl", "script"]:
		contenders[contender] = _lap.bind(contender, make)
	var times := await race(contenders, 15)
	times["script / prowl"] = times.script / times.prowl
	add_row("1,000 plain nodes: ms per tick", {node = title}.merged(times))


func _lap(contender: String, make: Callable) -> float:
	var nodes: Array[Node] = []
	for index in _guards.size():
		_guards[index].position = Vector3(30, 0, 0).rotated(Vector3.UP, index)
		if contender != "none":
			nodes.append(make.call(contender == "prowl", index))
	await wait_ticks(6)
	var time := await time_ticks(150)
	require_progress(contender, range(nodes.size()).map(_has_worked.bind(nodes)))
	for node in nodes:
		node.free()
	return time


## A flanker has closed in, and an alert has grown suspicious just if its guard sees the target.
func _has_worked(index: int, nodes: Array[Node]) -> bool:
	if "suspicion_level" in nodes[index]:
		var eye: FovDetector = _guards[index].get_child(0)
		return (nodes[index].get("suspicion_level") > 0.0) == eye.is_target_visible(_target)
	return _guards[index].position.length() < 26.0


func _flank(native: bool, index: int) -> Node:
	var node: Node = FlankTactic.new() if native else ScriptedFlank.new()
	node.set("target", _target)
	_guards[index].add_child(node)
	return node


## One guard in `every` sees the target.
func _alert(native: bool, index: int, every: int) -> Node:
	var eye: FovDetector = _guards[index].get_child(0)
	var node: Node = AlertSystem.new() if native else ScriptedAlert.new()
	node.set("detectors" if native else "detector", [eye] if native else eye)
	eye.enabled = false
	_guards[index].add_child(node)
	eye.enabled = true
	eye.detection_range = 100 if index % every == 0 else 1
	eye.force_update()
	return node
