extends Node
## The base of every suite: timing whole ticks, and reporting tables.

var tables: Dictionary = {}
## Some contender has not done its work, so its time means nothing.
var has_failed := false


static func percentile(values: Array, share: float) -> float:
	var sorted := values.duplicate()
	sorted.sort()
	return sorted[mini(int(sorted.size() * share), sorted.size() - 1)]


static func median(values: Array) -> float:
	return percentile(values, 0.5)


static func mean(values: Array) -> float:
	return (
		values.reduce(func(sum: float, value: float) -> float: return sum + value, 0.0)
		/ values.size()
	)


## The engine's own navigation over the static colliders under a node, as a peer for Prowl's.
static func bake_engine_region(level: Node) -> NavigationRegion3D:
	var mesh := NavigationMesh.new()
	mesh.geometry_parsed_geometry_type = NavigationMesh.PARSED_GEOMETRY_STATIC_COLLIDERS
	mesh.agent_height = 1.75
	var source := NavigationMeshSourceGeometryData3D.new()
	NavigationServer3D.parse_source_geometry_data(mesh, source, level)
	NavigationServer3D.bake_from_source_geometry_data(mesh, source)
	var region := NavigationRegion3D.new()
	region.navigation_mesh = mesh
	return region


func is_jolt() -> bool:
	return "Jolt" in ProjectSettings.get_setting("physics/3d/physics_engine")


## Whether this run includes a part. scripts/bench can ask for just one.
func wants(part: String) -> bool:
	return OS.get_environment("PROWL_FILTER") in ["", part]


func require(is_true: bool, failure: String) -> void:
	if not is_true:
		has_failed = true
		push_error("The race is void: " + failure)


## Requires that nine in ten of a contender's agents have made progress, and returns their share.
func require_progress(contender: String, has_made_progress: Array) -> float:
	var count := has_made_progress.count(true)
	var share := count / float(has_made_progress.size())
	require(
		count * 10 >= has_made_progress.size() * 9,
		'only %.2f of the contender "%s" made progress' % [share, contender]
	)
	return share


## Whether each chaser has come `gain` nearer to a goal on foot, or has ended within `near` of it.
## A crowd fills the ground round its target, so `near` has to leave room for that.
static func closings_in(
	map: Node, starts: Array, ends: Array, goal: Variant, gain: float, near: float
) -> Array:
	var walk := func(from: Variant) -> float: return map.call("find_path", from, goal).length
	var has_closed_in := func(index: int) -> bool:
		var left: float = walk.call(ends[index])
		return left < near or walk.call(starts[index]) - left > gain
	return range(starts.size()).map(has_closed_in)


static func places_of(nodes: Array) -> Array:
	return nodes.map(func(node: Node) -> Variant: return node.get("global_position"))


static func parents_of(nodes: Array) -> Array:
	return nodes.map(func(node: Node) -> Node: return node.get_parent())


func wait_ticks(count: int) -> void:
	for tick in count:
		await get_tree().physics_frame


## Milliseconds for a whole turn of the main loop: the median of means over 6 ticks, which is one
## cycle of a 0.1 s interval.
func time_ticks(count: int) -> float:
	var cycles: Array[float] = []
	for cycle in int(count / 6.0):
		var start := Time.get_ticks_usec()
		await wait_ticks(6)
		cycles.append((Time.get_ticks_usec() - start) / 6000.0)
	return median(cycles)


## Prowl's own time in each of the next ticks, in milliseconds.
func prowl_ticks(count: int) -> Array[float]:
	var times: Array[float] = []
	for tick in count:
		await get_tree().physics_frame
		times.append(Performance.get_custom_monitor("Prowl/tick_ms"))
	return times


## Takes turns between the contenders, each a coroutine that returns milliseconds, and gives each
## one's median over the rounds. A contender called "none" is subtracted round by round.
func race(contenders: Dictionary, rounds: int) -> Dictionary:
	var times := {}
	for lap in rounds:
		var baseline := 0.0
		for contender: String in contenders:
			var time: float = await contenders[contender].call()
			if contender == "none":
				baseline = time
			else:
				times.get_or_add(contender, []).append(time - baseline)
	for contender: String in times:
		times[contender] = median(times[contender])
	return times


func add_row(table: String, row: Dictionary) -> void:
	if not tables.has(table):
		print("\n### %s\n\n| %s |" % [table, " | ".join(row.keys())])
		print("|" + "---|".repeat(row.size()))
	tables.get_or_add(table, []).append(row)
	print("| %s |" % " | ".join(row.values().map(_format)))


func _format(value: Variant) -> String:
	if value is float:
		return String.num(value, clampi(2 - floori(log(absf(value) + 1e-9) / log(10.0)), 0, 4))
	return str(value)
