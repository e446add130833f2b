extends "../suite.gd"
## LedgeDetector and VineClimber against the same probes in GDScript.

const ScriptedProbes := preload("scripted_probes.gd")
const CALLS := 300


func run() -> void:
	var ledge := _add_box(Vector3(4, 1.5, 3), Vector3(0, 0.75, -2))
	var ledges := LedgeDetector.new()
	var vines := VineClimber.new()
	var script := ScriptedProbes.new()
	for node: Node in [ledges, vines, script]:
		add_child(node)
	await wait_ticks(2)
	var heights := [ledges.find_ledge().height, script.find_ledge().height]
	await _compare(
		"find_ledge", ledges.find_ledge, script.find_ledge, is_equal_approx(heights[0], heights[1])
	)
	ledge.free()
	_add_box(Vector3(9, 9, 1), Vector3(0, 0, -1.05)).add_to_group("climbable")
	await wait_ticks(2)
	var native := vines.resolve_move.bind(Vector2(-1, 1), 1.0 / 60.0)
	var scripted := script.resolve_move.bind(Vector2(-1, 1), 1.0 / 60.0)
	await _compare("resolve_move", native, scripted, native.call().is_equal_approx(scripted.call()))


func _add_box(size: Vector3, place: Vector3) -> StaticBody3D:
	var body := StaticBody3D.new()
	var holder := CollisionShape3D.new()
	holder.shape = BoxShape3D.new()
	holder.shape.set("size", size)
	body.add_child(holder)
	body.position = place
	add_child(body)
	return body


func _compare(title: String, native: Callable, scripted: Callable, agree: bool) -> void:
	var times := await race({"prowl": _time.bind(native), "script": _time.bind(scripted)}, 41)
	times.merge({"script / prowl": times.script / times.prowl, "same answer": agree})
	add_row("Climbing: µs per call", {method = title}.merged(times))


func _time(work: Callable) -> float:
	await wait_ticks(1)
	var start := Time.get_ticks_usec()
	for index in CALLS:
		work.call()
	return float(Time.get_ticks_usec() - start) / CALLS
