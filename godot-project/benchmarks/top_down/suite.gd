extends "../suite.gd"
## 256 by 256 tiles of 32 px with 1,500 short walls: the bake, paths and a chase, against Godot's.

const SIDE := 256
const CELL := 32.0
const FLOOR := Vector2i(0, 0)
const WALL := Vector2i(1, 0)

var _rng := RandomNumberGenerator.new()
var _layer := TileMapLayer.new()
var _map: PursuitMap2D
var _region: NavigationRegion2D
var _target := Node2D.new()


func run() -> void:
	build()
	await _bake()
	if wants("paths"):
		_paths()
	if wants("chase"):
		await _chases()
	if wants("cones"):
		await _cones()


func build() -> void:
	var tiles := TileSet.new()
	tiles.tile_size = Vector2.ONE * CELL
	tiles.add_physics_layer()
	var atlas := TileSetAtlasSource.new()
	atlas.texture = ImageTexture.create_from_image(Image.create(32, 16, false, Image.FORMAT_RGBA8))
	tiles.add_source(atlas)
	atlas.create_tile(FLOOR)
	atlas.create_tile(WALL)
	var square := _square(Rect2(-CELL / 2, -CELL / 2, CELL, CELL))
	atlas.get_tile_data(WALL, 0).set("physics_layer_0/polygon_0/points", square)
	_layer.tile_set = tiles
	for index in SIDE * SIDE:
		_layer.set_cell(Vector2i(index % SIDE, floori(index / float(SIDE))), 0, FLOOR)
	_rng.seed = 1
	for wall in 1500:
		var first := Vector2i(_rng.randi() % (SIDE - 8), _rng.randi() % (SIDE - 8))
		var way := Vector2i.RIGHT if _rng.randf() < 0.5 else Vector2i.DOWN
		for step in _rng.randi_range(2, 8):
			_layer.set_cell(first + way * step, 0, WALL)
	add_child(_layer)
	add_child(_target)


func _square(area: Rect2) -> PackedVector2Array:
	var low := area.position
	return [low, Vector2(area.end.x, low.y), area.end, Vector2(low.x, area.end.y)]


func _since(start: int) -> float:
	return (Time.get_ticks_usec() - start) / 1e3


func _bake() -> void:
	var area := Rect2(0, 0, SIDE * CELL, SIDE * CELL)
	await wait_ticks(3)
	var bakes: Array[float] = []
	for lap in 5:
		if _map:
			_map.free()
		var begun := Time.get_ticks_usec()
		_map = PursuitMap2D.new()
		_map.bake_bounds = area
		add_child(_map)
		while not _map.is_ready():
			OS.delay_usec(200)
			await wait_ticks(1)
		bakes.append(_since(begun))
	var idle := mean(await prowl_ticks(160))
	var edits: Array[float] = []
	for edit in 40:
		var place := _layer.local_to_map(_spot())
		for tile: Vector2i in [WALL, FLOOR]:
			_layer.set_cell(place, 0, tile)
			edits.append(mean(await prowl_ticks(3)) * 3)
	var polygon := NavigationPolygon.new()
	polygon.agent_radius = _map.agent_radius
	polygon.add_outline(_square(area))
	var source := NavigationMeshSourceGeometryData2D.new()
	var start := Time.get_ticks_usec()
	NavigationServer2D.parse_source_geometry_data(polygon, source, _layer)
	NavigationServer2D.bake_from_source_geometry_data(polygon, source)
	var engine := _since(start)
	var row := {"prowl": median(bakes), "engine": engine, "engine / prowl": engine / median(bakes)}
	row.merge({"one edit": mean(edits), "idle tick": idle})
	add_row("The bake: ms", row.merged({polygons = _map.get_statistics().polygons}))
	_region = NavigationRegion2D.new()
	_region.navigation_polygon = polygon
	add_child(_region)
	var navigation := _region.get_navigation_map()
	while NavigationServer2D.map_get_closest_point(navigation, area.get_center()) == Vector2.ZERO:
		OS.delay_msec(5)
		await wait_ticks(1)


## The middle of a free cell.
func _spot(area := Rect2i(0, 0, SIDE, SIDE)) -> Vector2:
	var place := area.position + Vector2i(_rng.randi() % area.size.x, _rng.randi() % area.size.y)
	return (
		_spot(area) if _layer.get_cell_atlas_coords(place) == WALL else _layer.map_to_local(place)
	)


func _length_of(points: PackedVector2Array) -> float:
	var length := 0.0
	for index in range(1, points.size()):
		length += points[index].distance_to(points[index - 1])
	return length


func _paths() -> void:
	var grid := AStarGrid2D.new()
	grid.region = Rect2i(0, 0, SIDE, SIDE)
	grid.cell_size = Vector2.ONE * CELL
	grid.diagonal_mode = AStarGrid2D.DIAGONAL_MODE_ONLY_IF_NO_OBSTACLES
	grid.update()
	for place in _layer.get_used_cells_by_id(0, WALL):
		grid.set_point_solid(place)
	var query := NavigationPathQueryParameters2D.new()
	query.map = _region.get_navigation_map()
	query.set("path_search_max_polygons", 0)
	var result := NavigationPathQueryResult2D.new()
	var by_prowl := func(a: Vector2, b: Vector2) -> PackedVector2Array:
		return _map.find_path(a, b).points
	var by_server := func(a: Vector2, b: Vector2) -> PackedVector2Array:
		query.start_position = a
		query.target_position = b
		NavigationServer2D.query_path(query, result)
		return result.path
	var by_grid := func(a: Vector2, b: Vector2) -> PackedVector2Array:
		return grid.get_point_path(_layer.local_to_map(a), _layer.local_to_map(b))
	var finders := {prowl = by_prowl, server = by_server, grid = by_grid}
	var trips: Array[PackedVector2Array] = []
	while trips.size() < 300:
		var trip: PackedVector2Array = [_spot(), _spot()]
		if _map.find_path(trip[0], trip[1]).status == PursuitPath2D.COMPLETE:
			trips.append(trip)
	var row := {}
	var lengths := {}
	for finder: String in finders:
		var laps: Array[float] = []
		for lap in 5:
			var paths := []
			var start := Time.get_ticks_usec()
			for trip in trips:
				paths.append(finders[finder].call(trip[0], trip[1]))
			laps.append(_since(start) * 1e3 / trips.size())
			lengths[finder] = paths.map(_length_of)
			var arrives := func(at: int) -> bool:
				return not paths[at].is_empty() and paths[at][-1].distance_to(trips[at][1]) < CELL
			require(range(trips.size()).all(arrives), "a path of %s stops short" % finder)
		row[finder] = median(laps)
	row["faster peer / prowl"] = minf(row.server, row.grid) / row.prowl
	var shares := range(trips.size()).map(
		func(at: int) -> float: return lengths.prowl[at] / lengths.server[at]
	)
	row.merge({"length / server's": mean(shares), "at most": shares.max()})
	row["longer"] = shares.filter(func(share: float) -> bool: return share > 1.0001).size()
	add_row("A path between random points: mean µs", row)


func _chases() -> void:
	var contenders := {}
	for contender: String in ["none", "prowl", "engine"]:
		contenders[contender] = _chase.bind(contender)
	var times := await race(contenders, 3)
	times["engine / prowl"] = times.engine / times.prowl
	add_row("1,000 agents chase a target with avoidance: mean ms per tick", times)


## Both move plain nodes. The engine's agents get the target again after each cell that it moves.
func _chase(contender: String) -> float:
	var agents: Array[Node] = []
	_rng.seed = 2
	for index in 0 if contender == "none" else 1000:
		var body := Node2D.new()
		body.position = _spot(Rect2i(78, 78, 100, 100)) + Vector2(_rng.randf(), _rng.randf())
		agents.append(PursuitAgent2D.new() if contender == "prowl" else NavigationAgent2D.new())
		if contender == "prowl":
			agents[-1].set("target", _target)
		else:
			var agent: NavigationAgent2D = agents[-1]
			agent.avoidance_enabled = true
			agent.radius = 12.0
			agent.max_speed = 150.0
			agent.velocity_computed.connect(
				func(velocity: Vector2) -> void: body.position += velocity / 60
			)
		body.add_child(agents[-1])
		add_child(body)
	var origin := _map.get_closest_point(Vector2.ONE * SIDE * CELL / 2)
	var way := _map.find_path(origin, origin + Vector2(900, 0)).points
	_target.position = origin
	var starts := places_of(parents_of(agents))
	var start := Time.get_ticks_usec()
	for tick in 180:
		_target.position = _target.position.move_toward(way[0], 2.0)
		if _target.position == way[0] and way.size() > 1:
			way.remove_at(0)
		for agent: NavigationAgent2D in agents if contender == "engine" else []:
			if agent.target_position.distance_to(_target.position) > CELL:
				agent.target_position = _target.position
			var body: Node2D = agent.get_parent()
			agent.velocity = body.position.direction_to(agent.get_next_path_position()) * 150.0
		await wait_ticks(1)
	var time := _since(start) / 180
	# They have to close in at half their speed, unless they are in the crowd round the target.
	var ends := places_of(parents_of(agents))
	require_progress(contender, closings_in(_map, starts, ends, _target.position, 225.0, 15 * CELL))
	for agent in agents:
		agent.get_parent().free()
	return time


func _cones() -> void:
	_map.free()
	var row := {}
	ProwlServer.headless_cones = true
	for mood: String in ["no display", "still", "off screen, turning", "on screen, turning"]:
		var eyes: Array[FovDetector2D] = []
		for index in 100:
			eyes.append(FovDetector2D.new())
			eyes[-1].position = _spot(Rect2i(150 if "off" in mood else 0, 0, 30, 18))
			if mood != "no display":
				eyes[-1].add_child(FovDisplay2D.new())
			add_child(eyes[-1])
		await wait_ticks(10)
		var times: Array[float] = []
		for tick in 64:
			for eye in eyes:
				eye.rotate(0.01 if "turning" in mood else 0.0)
			times.append_array(await prowl_ticks(1))
		row[mood] = mean(times)
		for eye in eyes:
			eye.free()
	add_row("100 cones: mean ms per tick", row)
