extends "../suite.gd"
## What it costs to start on a level, to keep an eye on it and to edit it, beside a smaller one.

## The tests' generator, which is loaded late because it has no types.
const GENERATOR := "res://tests/support/levels/%s.gd"
const ROUNDS := 5
const TICK_USEC := 16_667

var _level: Node3D
var _map: PursuitMap
var _rids: Array[RID] = []


func run() -> void:
	for part: String in ["start", "idle", "edit", "frames"]:
		if wants(part):
			await call("_measure_" + part)
	_clear()


func _measure_start() -> void:
	var figures := {}
	for lap in ROUNDS:
		for side: float in [256.0, 2048.0]:
			figures.get_or_add(side, []).append(await _start_on_floor(side))
	var middle := func(side: float, figure: String) -> float:
		return median(figures[side].map(func(one: Dictionary) -> float: return one[figure]))
	for figure: String in figures[256.0][0]:
		var small: float = middle.call(256.0, figure)
		var large: float = middle.call(2048.0, figure)
		add_row(
			"A house on a floor, at 60 ticks a second",
			{"ms": figure, "256 m": small, "2 km": large, "ratio": large / small}
		)


func _start_on_floor(side: float) -> Dictionary:
	_clear()
	var plan := _add_house("bodies")
	_add_body(_box(Vector3(side, 1, side)), plan.origin + Vector3.DOWN * 2.5)
	var walker := _add_agent(plan.start, plan.route[0])
	_add_map()
	var start := Time.get_ticks_usec()
	var figures := {"first step": 0.0, "whole bake": 0.0, "worst tick": 0.0}
	while not _map.is_ready() or figures["first step"] == 0:
		figures["worst tick"] = maxf(figures["worst tick"], await _real_tick())
		var time := (Time.get_ticks_usec() - start) / 1000.0
		if figures["first step"] == 0 and walker.position.distance_to(plan.start) > 0.01:
			figures["first step"] = time
		if figures["whole bake"] == 0 and _map.is_ready():
			figures["whole bake"] = time
	return figures


func _measure_idle() -> void:
	for way: String in load(GENERATOR % "builder").WAYS:
		_clear()
		await _idle_row("A house as " + way, _add_house(way).start)
	for side: int in [126, 400]:
		_clear()
		_add_grid(side)
		await _idle_row("A GridMap of %d²" % side, Vector3.ZERO)
	for side: int in [129, 4097]:
		_clear()
		_add_server_heights(side)
		await _idle_row("A server height map of %d²" % side, Vector3.ZERO)


func _idle_row(title: String, place: Vector3) -> void:
	_add_agent(place, Vector3.INF)
	_add_map(48.0)
	await _settle()
	var first := await prowl_ticks(2000)
	await wait_ticks(6000)
	var last := await prowl_ticks(2000)
	var row := {
		"level": title,
		"mean": mean(first) * 1000,
		"p99": percentile(first, 0.99) * 1000,
		"mean 8,000 ticks later": mean(last) * 1000,
	}
	add_row("An idle tick: µs", row)


func _measure_edit() -> void:
	var costs: Array[float] = []
	for side: int in [126, 400]:
		_clear()
		var grid := _add_grid(side)
		_add_agent(Vector3.ZERO, Vector3.INF)
		_add_map(48.0)
		await _settle()
		var worst: Array[float] = []
		for x in 3 * ROUNDS:
			grid.set_cell_item(Vector3i(x - 7, 0, 2), 0)
			worst.append(await _worst_tick_until(_map.is_baking))
			worst[-1] = maxf(worst[-1], await _worst_tick_until(_is_settled))
		costs.append(median(worst))
	add_row(
		"The worst tick after a GridMap cell is set: ms",
		{"126²": costs[0], "400²": costs[1], "ratio": costs[1] / costs[0]}
	)


func _measure_frames() -> void:
	var jobs := {
		"Starting on a mesh of 500,000 triangles": _start_on_mesh,
		"Starting on a server height map of 4,097²": _start_on.bind(_add_server_heights.bind(4097)),
		"Starting on a GridMap of 400²": _start_on.bind(_add_grid.bind(400)),
		"Freeing the map in mid-bake of that mesh": _free_in_mid_bake,
		"Moving one 1 km road of a hundred": _move_road,
	}
	var times := await race(jobs, 3)
	for job: String in times:
		add_row("The worst tick", {"work": job, "ms": times[job], "frames": times[job] * 0.06})


func _start_on(build: Callable) -> float:
	_clear()
	build.call()
	await wait_ticks(2)
	_add_agent(Vector3.ZERO, Vector3.INF)
	_add_map(48.0)
	return await _worst_tick_until(_map.is_ready)


func _start_on_mesh() -> float:
	_clear()
	_add_mesh()
	_level.add_child(SightAccelerator.new())
	_add_agent(Vector3(0, 1, 9), Vector3.INF).add_child(FovDetector.new())
	_add_agent(Vector3(0, 1, 5), Vector3.INF).add_to_group("player")
	_add_map()
	return await _worst_tick_until(_map.is_ready)


func _free_in_mid_bake() -> float:
	_clear()
	_add_mesh()
	_add_map()
	for tick in 8:
		await _real_tick()
	var start := Time.get_ticks_usec()
	_map.free()
	return (Time.get_ticks_usec() - start) / 1000.0


func _move_road() -> float:
	_clear()
	_add_body(_box(Vector3(2000, 1, 2000)), Vector3.DOWN / 2)
	var road: PursuitRoad
	for index in 100:
		road = PursuitRoad.new()
		road.curve = Curve3D.new()
		road.curve.add_point(Vector3.LEFT * 500)
		road.curve.add_point(Vector3.RIGHT * 500)
		road.rotation.y = index
		road.position = Vector3(index * 5 - 250, 0, 0)
		_level.add_child(road)
	_add_agent(Vector3.ZERO, Vector3.INF)
	_add_map(48.0)
	await _settle()
	var start := Time.get_ticks_usec()
	road.position.z += 10
	await wait_ticks(2)
	return (Time.get_ticks_usec() - start) / 1000.0


## Waits out a sixtieth of a second, as a game does. Returns Prowl's milliseconds in it.
func _real_tick() -> float:
	var start := Time.get_ticks_usec()
	var spent := (await prowl_ticks(1))[0]
	OS.delay_usec(maxi(0, start + TICK_USEC - Time.get_ticks_usec()))
	return spent


func _worst_tick_until(condition: Callable) -> float:
	var worst := 0.0
	while not condition.call():
		worst = maxf(worst, await _real_tick())
	return worst


func _is_settled() -> bool:
	return not _map.is_baking()


func _settle() -> void:
	await _worst_tick_until(_is_settled)
	await wait_ticks(600)


func _clear() -> void:
	if _level:
		_level.free()
	for rid in _rids:
		PhysicsServer3D.free_rid(rid)
	_rids.clear()
	_level = Node3D.new()
	add_child(_level)


## Returns its plan. Nothing moves in it.
func _add_house(way: String) -> Object:
	var plan: Object = load(GENERATOR % "plan").new(0)
	var house: Node3D = load(GENERATOR % "builder").new(plan, way)
	_level.add_child(house)
	house.cart.free()
	return plan


func _add_map(bubble_radius := 0.0) -> void:
	_map = PursuitMap.new()
	_map.bubble_radius = bubble_radius
	_level.add_child(_map)


func _add_agent(place: Vector3, goal: Vector3) -> Node3D:
	var walker := Node3D.new()
	var agent := PursuitAgent.new()
	walker.position = place
	walker.add_child(agent)
	_level.add_child(walker)
	agent.target_position = goal
	return walker


func _box(size: Vector3) -> BoxShape3D:
	var shape := BoxShape3D.new()
	shape.size = size
	return shape


func _add_body(shape: Shape3D, place: Vector3) -> void:
	var body := StaticBody3D.new()
	var holder := CollisionShape3D.new()
	holder.shape = shape
	body.position = place
	body.add_child(holder)
	_level.add_child(body)


func _add_mesh() -> void:
	var plane := PlaneMesh.new()
	plane.size = Vector2(200, 200)
	plane.subdivide_width = 499
	plane.subdivide_depth = 499
	var arrays := plane.get_mesh_arrays()
	var corners: PackedVector3Array = arrays[Mesh.ARRAY_VERTEX]
	var faces := PackedVector3Array()
	for index: int in arrays[Mesh.ARRAY_INDEX]:
		faces.append(corners[index] + Vector3.UP * sin(corners[index].x / 9))
	var shape := ConcavePolygonShape3D.new()
	shape.set_faces(faces)
	_add_body(shape, Vector3.ZERO)


func _add_grid(side: int) -> GridMap:
	var grid := GridMap.new()
	grid.mesh_library = MeshLibrary.new()
	grid.mesh_library.create_item(0)
	grid.mesh_library.set_item_shapes(0, [_box(grid.cell_size), Transform3D()])
	for x in side:
		for z in side:
			grid.set_cell_item(Vector3i(x - (side >> 1), -1, z - (side >> 1)), 0)
	_level.add_child(grid)
	return grid


func _add_server_heights(side: int) -> void:
	var heights := PackedFloat32Array()
	heights.resize(side * side)
	var shape := PhysicsServer3D.heightmap_shape_create()
	var data := {width = side, depth = side, heights = heights, min_height = 0.0, max_height = 1.0}
	PhysicsServer3D.shape_set_data(shape, data)
	var body := PhysicsServer3D.body_create()
	PhysicsServer3D.body_set_mode(body, PhysicsServer3D.BODY_MODE_STATIC)
	PhysicsServer3D.body_add_shape(body, shape)
	PhysicsServer3D.body_set_space(body, _level.get_world_3d().space)
	_rids.append_array([body, shape])
