extends "../suite.gd"
## Prowl's sight against two scripts that give the same sightings.

const Field := preload("field.gd")
const RECIPES: Array[GDScript] = [preload("recipe_2d.gd"), preload("recipe_3d.gd")]
const TUNED: Array[GDScript] = [preload("tuned_2d.gd"), preload("tuned_3d.gd")]

var _field: Field
var _mask := 1
var _sightings := {}


func run() -> void:
	if wants("peers"):
		await _against_peers("3D, 0.1 s", 6)
		await _against_peers("3D, every tick", 1)
	if wants("bodies"):
		await _against_peers("3D, 0.1 s, guards block", 6, true, true)
	if is_jolt():
		return
	if wants("2d"):
		await _against_peers("2D, 0.1 s", 6, false)
		await _against_peers("2D, 0.1 s, guards block", 6, false, true)
	if wants("stealth"):
		await _lit()
		await _noise(1000)
		await _noise(10000)
	if wants("scale"):
		await _at_scale()


func _open_field(guards: int, targets: int, is_3d := true, bodies := false) -> void:
	if _field:
		_field.free()
	_field = Field.new()
	_field.is_3d = is_3d
	_mask = 1 | Field.GUARD_LAYER if bodies else 1
	add_child(_field)
	_field.build(guards, targets, bodies)


func _against_peers(title: String, period: int, is_3d := true, bodies := false) -> void:
	_open_field(1000, 50, is_3d, bodies)
	_sightings.clear()
	var contenders := {}
	for contender: String in ["none", "accelerated", "prowl", "tuned", "recipe"]:
		contenders[contender] = _lap.bind(contender, period)
	var times := await race(contenders, 9 if period > 1 else 3)
	var row := {scene = title, recipe = times.recipe, tuned = times.tuned}
	for contender: String in ["prowl", "accelerated"]:
		row[contender] = times[contender]
		for peer: String in ["recipe", "tuned"]:
			row["%s / %s" % [peer, contender]] = times[peer] / times[contender]
	row["sightings"] = _sightings.prowl.size()
	row["differing"] = _count_differing()
	add_row("Sight, 1,000 guards and 50 targets: ms per tick", row)


## The most sightings on which another contender and plain Prowl differ.
func _count_differing() -> int:
	var most := 0
	for other: Dictionary in _sightings.values():
		var either: Dictionary = other.merged(_sightings.prowl)
		most = maxi(most, 2 * either.size() - other.size() - _sightings.prowl.size())
	return most


func _lap(contender: String, period: int) -> float:
	var nodes := _equip(contender, period)
	_field.tick = 0
	await wait_ticks(42)
	var time := await time_ticks(120)
	_field.walking = false
	await wait_ticks(14)
	if contender != "none":
		_sightings[contender] = _read_sightings(contender, nodes)
	_field.walking = true
	for node in nodes:
		node.free()
	return time


## The nodes that give the guards their sight, the guards' own first.
func _equip(contender: String, period: int, threads := 0) -> Array[Node]:
	var nodes: Array[Node] = []
	var dimension := int(_field.is_3d)
	if contender == "tuned":
		nodes.append(TUNED[dimension].new(period, _mask, _field.guards, _field.targets))
		_field.add_child(nodes[0])
	if contender in ["none", "tuned"]:
		return nodes
	var reach := 15.0 if _field.is_3d else 15.0 * Field.PIXELS_PER_METRE
	var ball: Resource = SphereShape3D.new() if _field.is_3d else CircleShape2D.new()
	ball.set("radius", reach)
	for guard in _field.guards:
		var eye: Node
		if contender == "recipe":
			eye = RECIPES[dimension].new(period, nodes.size(), _mask, ball)
		else:
			eye = _detector(period)
		if _field.is_3d:
			eye.set("position", Vector3.UP * 1.6)
		guard.add_child(eye)
		nodes.append(eye)
	if contender == "accelerated":
		nodes.append(SightAccelerator.new())
		nodes[-1].set("max_threads", threads)
		_field.add_child(nodes[-1])
	return nodes


func _detector(period: int) -> Node:
	var eye: Node = FovDetector.new() if _field.is_3d else FovDetector2D.new()
	eye.set("update_interval", period / 60.0 if period > 1 else 0.0)
	eye.set("occlusion_mask", _mask)
	eye.set("fov_angle", 120)
	eye.set("min_visible_time", 0)
	eye.set("min_lost_time", 0)
	return eye


func _read_sightings(contender: String, nodes: Array[Node]) -> Dictionary:
	var pairs := {}
	for index in _field.guards.size():
		var seen: Array
		match contender:
			"tuned":
				seen = nodes[0].get("seen")[index]
			"recipe":
				seen = nodes[index].get("seen")
			_:
				seen = nodes[index].call("get_visible_targets")
		for target: Node in seen:
			pairs[Vector2i(index, _field.targets.find(target))] = true
	return pairs


func _at_scale() -> void:
	for scene: Array in [[1000, 50, 6], [10000, 500, 6], [1000, 1000, 6], [1000, 1000, 1]]:
		_open_field(scene[0], scene[1])
		for threads: int in [1, 0]:
			await _own_time("accelerated", scene[2], threads)
	_open_field(10000, 500)
	await _memory()


func _own_time(contender: String, period: int, threads: int) -> void:
	var nodes := _equip(contender, period, threads)
	_field.tick = 0
	await wait_ticks(60)
	var times := await prowl_ticks(600 if period > 1 else 120)
	var rays := 0.0
	for monitor: String in ["Prowl/engine_rays", "Prowl/mirror_rays"]:
		rays += Performance.get_custom_monitor(monitor)
	add_row(
		"Sight at scale: Prowl's own ms per tick",
		{
			guards = _field.guards.size(),
			targets = _field.targets.size(),
			interval = "0.1 s" if period > 1 else "every tick",
			contender = contender,
			threads = threads if threads else OS.get_processor_count(),
			median = median(times),
			p99 = percentile(times, 0.99),
			rays = int(rays),
		}
	)
	nodes.reverse()
	for node in nodes:
		node.free()


func _bytes() -> float:
	return Performance.get_custom_monitor("Prowl/memory_kib") * 1024 + OS.get_static_memory_usage()


func _memory() -> void:
	await wait_ticks(2)
	var start := _bytes()
	for guard in _field.guards:
		guard.add_child(Node3D.new())
	var with_nodes := _bytes()
	_equip("prowl", 6)
	await wait_ticks(1100)
	var extra := (_bytes() - 2 * with_nodes + start) / _field.guards.size()
	add_row("Memory", {"guards": _field.guards.size(), "bytes each beyond a Node3D": int(extra)})


func _lit() -> void:
	_open_field(1000, 50)
	_equip("prowl", 6)
	var row := {"plain": median(await prowl_ticks(300))}
	for target in _field.targets:
		var perception := PerceptionTarget.new()
		perception.affected_by_light = true
		target.add_child(perception)
		var lamp := OmniLight3D.new()
		lamp.position = target.get("position") + Vector3(2, 3, 0)
		_field.add_child(lamp)
	row["50 lamps, targets affected by light"] = median(await prowl_ticks(300))
	add_row("A lit scene: Prowl's own ms per tick", row)


func _noise(listeners: int) -> void:
	_open_field(listeners, 0)
	for guard in _field.guards:
		var ear := HearingDetector.new()
		ear.position.y = 1.6
		guard.add_child(ear)
	await wait_ticks(3)
	var start := Time.get_ticks_usec()
	for guard: Node in _field.guards.slice(0, 1000):
		ProwlServer.make_noise(guard, 15.0)
	add_row(
		"A noise of 15 m", {"listeners": listeners, "µs": (Time.get_ticks_usec() - start) / 1000.0}
	)
