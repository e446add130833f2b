extends "../suite.gd"
## PursuitMap and PursuitAgent beside the engine's navigation, on 256 m with 3,000 rocks.

const LINKS := {max_jump_distance = 2.5, max_drop_height = 3.0, max_climb_height = 1.8}
const PLATEAU := Vector3(0, 2, 0)

var _rng := RandomNumberGenerator.new()
var _level: Node3D
var _map: PursuitMap
var _region: NavigationRegion3D
var _engine_bake := 0.0
var _target := Node3D.new()


func run() -> void:
	add_child(_target)
	_build(256.0)
	if wants("saved"):
		await _saved_bake()
	if wants("bubbles"):
		await _bubbles()
	if wants("sizes"):
		await _sizes()
	if wants("props"):
		await _props()
	if wants("engine"):
		await _against_engine()


func _against_engine() -> void:
	await _bakes()
	var short := await _paths("20 m", _trips(20.0))
	await _paths("random", _trips(0.0))
	await _paths("unreachable, from 20 m", _trips(20.0, true))
	await _paths("unreachable, from anywhere", _trips(0.0, true))
	await _crowd()
	await _moved_crate()
	_region.free()
	await _streaming()
	_build(256.0 * sqrt(10.0))
	await _bake_map({})
	var trips := _trips(20.0)
	var large: float = (await race({"prowl": _time_prowl.bind(trips, 0)}, 9)).prowl
	add_row("A 20 m path: µs", {"256 m": short, "810 m": large, "ratio": large / short})


func _build(side: float) -> void:
	if _level:
		_level.free()
	_level = Node3D.new()
	_level.set_meta("side", side)
	add_child(_level)
	_rng.seed = 1
	_add_box(Vector3(side, 1, side), Vector3(0, -0.5, 0), 0.0)
	_add_box(Vector3(8, 4, 8), Vector3.ZERO, 0.0)
	for index in roundi(3000 * pow(side / 256.0, 2)):
		_add_box(
			Vector3(_rng.randf_range(0.6, 2), 3, _rng.randf_range(0.6, 2)),
			_spot(),
			_rng.randf() * TAU
		)


func _spot() -> Vector3:
	return (
		Vector3(_rng.randf_range(-0.49, 0.49), 0, _rng.randf_range(-0.49, 0.49))
		* _level.get_meta("side")
	)


func _add_box(size: Vector3, place: Vector3, angle: float) -> void:
	var body := StaticBody3D.new()
	var holder := CollisionShape3D.new()
	holder.shape = BoxShape3D.new()
	holder.shape.set("size", size)
	body.add_child(holder)
	body.transform = Transform3D(Basis(Vector3.UP, angle), place)
	_level.add_child(body)


## Wall-clock seconds, from adding the node to `baked`.
func _bake_map(properties: Dictionary) -> float:
	if _map:
		_map.free()
	var start := Time.get_ticks_usec()
	_map = PursuitMap.new()
	for key: String in properties:
		_map.set(key, properties[key])
	add_child(_map)
	while not _map.is_ready():
		OS.delay_usec(2000)
		await wait_ticks(1)
	return (Time.get_ticks_usec() - start) / 1e6


## From the file, which is read anew each time.
func _load_map(path: String) -> float:
	_map.free()
	var start := Time.get_ticks_usec()
	var bake := ResourceLoader.load(path, "", ResourceLoader.CACHE_MODE_IGNORE)
	return (Time.get_ticks_usec() - start) / 1e6 + await _bake_map({baked_data = bake})


func _saved_bake() -> void:
	var path := OS.get_environment("PROWL_BENCH_OUTPUT").path_join("bake.res")
	await _bake_map({})
	ResourceSaver.save(_map.get_bake(), path)
	var row := await race({"fresh": _bake_map.bind({}), "saved": _load_map.bind(path)}, 7)
	row["fresh / saved"] = row.fresh / row.saved
	row["tiles loaded"] = _map.get_statistics().tiles_loaded
	row["KiB"] = _map.baked_data.data.size() / 1024.0
	add_row("A saved bake: seconds until the map is ready", row)


func _sizes() -> void:
	var person := Vector2(0.4, 1.8)
	var ogre := Vector2(1.0, 3.5)
	var contenders := {
		"one size": _bake_sizes.bind([person]),
		"with a horse and an ogre": _bake_sizes.bind([person, Vector2(0.65, 2.4), ogre]),
		"with a rat and an ogre": _bake_sizes.bind([person, Vector2(0.15, 0.4), ogre]),
	}
	var row := await race(contenders, 5)
	for mix: String in contenders.keys().slice(1):
		row[mix + " / one"] = row[mix] / row["one size"]
	add_row("Sizes on one map: seconds until it is ready", row)


## Each size is a radius and a height.
func _bake_sizes(sizes: Array) -> float:
	var agents := Node3D.new()
	for size: Vector2 in sizes:
		var agent := PursuitAgent.new()
		agent.radius = size.x
		agent.height = size.y
		agents.add_child(Node3D.new())
		agents.get_child(-1).add_child(agent)
	add_child(agents)
	var time := await _bake_map({})
	assert(_map.get_statistics().meshes == sizes.size())
	agents.free()
	return time


func _props() -> void:
	await _bake_map({})
	var contenders := {"no props": _among_props.bind(0), "1,000 props": _among_props.bind(1000)}
	var row := await race(contenders, 5)
	row["ratio"] = row["1,000 props"] / row["no props"]
	add_row("500 chasers with bodies, among resting crates: Prowl's mean ms per tick", row)


func _among_props(count: int) -> float:
	var scene := Node3D.new()
	_rng.seed = 3
	for index in 500:
		var chaser := _add_solid(scene, CharacterBody3D.new(), CapsuleShape3D.new(), 0.9)
		chaser.get_child(0).get("shape").set("radius", 0.4)
		chaser.get_child(0).get("shape").set("height", 1.8)
		var agent := PursuitAgent.new()
		agent.target = _target
		chaser.add_child(agent)
	for index in count:
		_add_solid(scene, RigidBody3D.new(), BoxShape3D.new(), 0.5)
	_target.position = Vector3(20, 0, 20)
	add_child(scene)
	await wait_ticks(180)
	var chasers := scene.get_children().slice(0, 500)
	var starts := places_of(chasers)
	var time := mean(await prowl_ticks(240))
	_require_approach("among %d props" % count, chasers, starts, 4.0)
	scene.free()
	return time


## Puts a body on a free spot of the ground.
func _add_solid(parent: Node, body: PhysicsBody3D, shape: Shape3D, height: float) -> PhysicsBody3D:
	var holder := CollisionShape3D.new()
	holder.shape = shape
	body.add_child(holder)
	body.position = _map.get_closest_point(_spot()).slide(Vector3.UP) + Vector3.UP * height
	parent.add_child(body)
	return body


func _bubbles() -> void:
	var row := await race({"24 m": _in_bubble.bind(24.0), "200 m": _in_bubble.bind(200.0)}, 3)
	row["wide / narrow"] = row["200 m"] / row["24 m"]
	add_row("1,000 agents with avoidance in a bubble: Prowl's mean ms per tick", row)


func _in_bubble(radius: float) -> float:
	var crowd := Node3D.new()
	_rng.seed = 2
	for index in 1000:
		var agent := PursuitAgent.new()
		crowd.add_child(Node3D.new())
		crowd.get_child(-1).set("position", _spot() / 2.0)
		crowd.get_child(-1).add_child(agent)
	add_child(crowd)
	await _bake_map({bubble_radius = radius})
	_target.position = Vector3(20, 0, 20)
	for body in crowd.get_children():
		body.get_child(0).set("target", _target)
	await wait_ticks(2)
	while _map.is_baking():
		OS.delay_usec(16000)
		await wait_ticks(1)
	await wait_ticks(60)
	var starts := places_of(crowd.get_children())
	var time := mean(await prowl_ticks(180))
	_require_approach("bubble of %d m" % radius, crowd.get_children(), starts, 3.0)
	crowd.free()
	return time


## Chasers have to close in at half their speed, unless they are in the crowd round the target.
func _require_approach(contender: String, bodies: Array, starts: Array, seconds: float) -> void:
	var gain := 0.5 * 3.5 * seconds
	require_progress(
		contender, closings_in(_map, starts, places_of(bodies), _target.position, gain, 15.0)
	)


func _bake_engine() -> float:
	var mesh := NavigationMesh.new()
	mesh.cell_size = 0.15
	mesh.cell_height = 0.05
	mesh.agent_radius = 0.45
	mesh.agent_height = 1.8
	mesh.agent_max_climb = 0.35
	mesh.geometry_parsed_geometry_type = NavigationMesh.PARSED_GEOMETRY_STATIC_COLLIDERS
	var source := NavigationMeshSourceGeometryData3D.new()
	var start := Time.get_ticks_usec()
	NavigationServer3D.parse_source_geometry_data(mesh, source, _level)
	NavigationServer3D.bake_from_source_geometry_data(mesh, source)
	var seconds := (Time.get_ticks_usec() - start) / 1e6
	_region.navigation_mesh = mesh
	await wait_ticks(1)
	return seconds


func _bakes() -> void:
	_region = NavigationRegion3D.new()
	add_child(_region)
	NavigationServer3D.map_set_cell_size(_region.get_navigation_map(), 0.15)
	NavigationServer3D.map_set_cell_height(_region.get_navigation_map(), 0.05)
	var contenders := {"engine": _bake_engine, "with links": _bake_map.bind(LINKS)}
	var times := await race(contenders.merged({"prowl": _bake_map.bind({})}), 3)
	_engine_bake = times.engine
	times["thread seconds"] = _map.get_statistics().bake_seconds
	times["polygons"] = _map.get_statistics().polygons
	times["engine's polygons"] = _region.navigation_mesh.get_polygon_count()
	add_row("The whole bake: seconds", times)
	while _engine_path(Vector3(9, 0, 9), Vector3(30, 0, 9)).is_empty():
		await wait_ticks(1)


func _engine_path(from: Vector3, to: Vector3) -> PackedVector3Array:
	return NavigationServer3D.map_get_path(_region.get_navigation_map(), from, to, true)


## Pairs of points on the ground, `distance` apart or, at 0, anywhere.
func _trips(distance: float, to_plateau := false) -> Array[PackedVector3Array]:
	var trips: Array[PackedVector3Array] = []
	while trips.size() < 100:
		var goal := Vector3.ZERO if to_plateau else _spot()
		var start := (
			goal + Vector3(distance, 0, 0).rotated(Vector3.UP, _rng.randf() * TAU)
			if distance
			else _spot()
		)
		var ends := PackedVector3Array(
			[_map.get_closest_point(start), PLATEAU if to_plateau else _map.get_closest_point(goal)]
		)
		if (
			ends[0].y < 0.5
			and (_map.find_path(ends[0], ends[1]).status == PursuitPath.COMPLETE) != to_plateau
		):
			trips.append(ends)
	return trips


func _time_prowl(trips: Array[PackedVector3Array], mode: PursuitMap.SearchMode) -> float:
	_map.search_mode = mode
	await wait_ticks(1)
	var start := Time.get_ticks_usec()
	for trip in trips:
		_map.find_path(trip[0], trip[1])
	return float(Time.get_ticks_usec() - start) / trips.size()


func _time_engine(trips: Array[PackedVector3Array]) -> float:
	await wait_ticks(1)
	var start := Time.get_ticks_usec()
	for trip in trips:
		_engine_path(trip[0], trip[1])
	return float(Time.get_ticks_usec() - start) / trips.size()


func _paths(title: String, trips: Array[PackedVector3Array]) -> float:
	var contenders := {"engine": _time_engine.bind(trips)}
	contenders.merge(
		{"bidirectional": _time_prowl.bind(trips, 1), "forward": _time_prowl.bind(trips, 0)}
	)
	var row := {path = title}.merged(await race(contenders, 3))
	row["engine / forward"] = row.engine / row.forward
	for mode: int in [1, 0]:
		_map.search_mode = mode as PursuitMap.SearchMode
		var nodes := trips.map(
			func(trip: PackedVector3Array) -> float:
				return _map.find_path(trip[0], trip[1]).visited_nodes
		)
		row["nodes, " + ["forward", "bidirectional"][mode]] = mean(nodes)
	var lengths := Vector2.ZERO
	for trip in trips:
		var points := _engine_path(trip[0], trip[1])
		# The engine gives up after 4,096 polygons.
		if points[-1].distance_to(trip[1]) < 1.0:
			lengths.x += _map.find_path(trip[0], trip[1]).length
			for index in points.size() - 1:
				lengths.y += points[index].distance_to(points[index + 1])
	row["length / engine's"] = lengths.x / lengths.y if lengths.y else "n/a"
	add_row("Paths: µs", row)
	return row.forward


func _crowd() -> void:
	var contenders := {}
	for contender: String in ["none", "prowl", "engine"]:
		contenders[contender] = _chase.bind(contender)
	var times := await race(contenders, 3)
	add_row(
		"1,000 agents chase a target: mean ms per tick",
		times.merged({"engine / prowl": times.engine / times.prowl})
	)


## Without avoidance on either side. The engine's agents get the target again after each metre.
func _chase(contender: String) -> float:
	var agents: Array[Node] = []
	_rng.seed = 2
	for index in 0 if contender == "none" else 1000:
		agents.append(PursuitAgent.new() if contender == "prowl" else NavigationAgent3D.new())
		agents[-1].set("avoidance_enabled", false)
		agents[-1].set("target", _target)
		var body := Node3D.new()
		body.position = Vector3(60, 0, 60) + _spot() / 3.0
		body.add_child(agents[-1])
		add_child(body)
	var starts := places_of(parents_of(agents))
	var start := Time.get_ticks_usec()
	for tick in 90:
		_target.position = Vector3(60 + tick * 0.06, 0, 60)
		for agent: NavigationAgent3D in agents if contender == "engine" else []:
			if agent.target_position.distance_to(_target.position) > 1.0:
				agent.target_position = _target.position
			var body: Node3D = agent.get_parent()
			body.position = body.position.move_toward(agent.get_next_path_position(), 3.5 / 60)
		await wait_ticks(1)
	var time := (Time.get_ticks_usec() - start) / 90000.0
	_require_approach(contender, parents_of(agents), starts, 1.5)
	for agent in agents:
		agent.get_parent().free()
	return time


## Prowl's time in one tick that lasts as long as it would in a game.
func _paced_tick() -> float:
	OS.delay_usec(16000)
	await wait_ticks(1)
	return Performance.get_custom_monitor("Prowl/tick_ms")


func _moved_crate() -> void:
	var crate: Node3D = _level.get_child(-1)
	var times: Array[float] = []
	var delays: Array[float] = []
	var work: float = _map.get_statistics().bake_seconds
	while times.size() < 1000:
		crate.position += Vector3(1, 0, 0.3).rotated(Vector3.UP, delays.size() * 0.2)
		delays.append(0.0)
		while delays[-1] == 0.0 or _map.is_baking():
			times.append(await _paced_tick())
			delays[-1] += 1.0
	work = (_map.get_statistics().bake_seconds - work) / delays.size()
	var row := {
		"ticks, median": median(delays), "ticks, most": delays.max(), "ms of work": work * 1e3
	}
	add_row(
		"A moved crate",
		row.merged(
			{
				"engine's bake / work": _engine_bake / work,
				"main thread ms, 99.9%": percentile(times, 0.9989)
			}
		)
	)


func _streaming() -> void:
	var body := Node3D.new()
	var agent := PursuitAgent.new()
	agent.move_speed = 14.0
	agent.target_position = Vector3(120, 0, 120)
	body.position = -agent.target_position
	body.add_child(agent)
	add_child(body)
	await _bake_map({bubble_radius = 48.0})
	var times: Array[float] = []
	while times.size() < 1300:
		times.append(await _paced_tick())
	add_row(
		"Streaming at 14 m/s: main thread ms",
		{"median": median(times), "99.9%": percentile(times, 0.999), "most": times.max()}
	)
	body.free()
