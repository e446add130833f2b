extends "../suite.gd"
## Long paths on winding maps, beside AStarGrid2D.
##
## PROWL_MAPS may name a folder of Moving AI maps, each a `.map` file with a `.map.scen` beside it.

const Caves := preload("caves.gd")
const CELL := 32.0
const TRIPS := 200

var _map: PursuitMap2D
var _grid: AStarGrid2D


func run() -> void:
	var caves := Caves.new(400)
	await _compare("caves", caves.rows, caves.trips(TRIPS))
	var folder := OS.get_environment("PROWL_MAPS")
	for file in DirAccess.get_files_at(folder) if folder else PackedStringArray():
		if file.get_extension() == "map":
			var path := folder.path_join(file)
			var rows := FileAccess.get_file_as_string(path).strip_edges().split("\n").slice(4)
			await _compare(file.get_basename(), rows, _read_trips(path + ".scen"))


## Trips of all lengths. Each is two cells.
func _read_trips(path: String) -> Array[Vector4i]:
	var lines := FileAccess.get_file_as_string(path).strip_edges().split("\n").slice(1)
	var trips: Array[Vector4i] = []
	for index in range(0, lines.size(), ceili(lines.size() / float(TRIPS))):
		var numbers := lines[index].split_floats("\t").slice(4)
		trips.append(Vector4i(Vector4(numbers[0], numbers[1], numbers[2], numbers[3])))
	return trips


func _compare(title: String, rows: PackedStringArray, trips: Array[Vector4i]) -> void:
	var layer := _lay(rows)
	_map = PursuitMap2D.new()
	_map.bake_bounds = Rect2(Vector2.ZERO, Vector2(_grid.region.size) * CELL)
	add_child(layer)
	add_child(_map)
	await _settle()
	var row := {map = title, polygons = _map.get_statistics().polygons}
	var contenders := {prowl = _time.bind(_by_prowl, trips), grid = _time.bind(_by_grid, trips)}
	row.merge(await race(contenders, 3))
	row["grid / prowl"] = row.grid / row.prowl
	layer.set_cell(_cell_in_the_open(trips), 0, Vector2i.ZERO)
	await wait_ticks(4)
	row["just after an edit"] = _time(_by_prowl, trips)
	await _settle()
	row["a second later"] = _time(_by_prowl, trips)
	add_row("A path: mean µs", row)
	_map.free()
	layer.free()


## A cell on which a new wall shuts no trip's way.
func _cell_in_the_open(trips: Array[Vector4i]) -> Vector2i:
	for trip in trips:
		var cell := Vector2i(trip.x + 2, trip.y)
		var around := range(25).map(
			func(at: int) -> Vector2i: return Vector2i(at % 5, floori(at / 5.0))
		)
		var is_open := func(offset: Vector2i) -> bool:
			var other := cell + offset - Vector2i(2, 2)
			return _grid.is_in_boundsv(other) and not _grid.is_point_solid(other)
		if around.all(is_open):
			return cell
	return Vector2i(-1, -1)


## Waits for the bake, and then for a second of real time, in which landmarks are measured.
func _settle() -> void:
	await wait_ticks(2)
	while not _map.is_ready() or _map.is_baking():
		OS.delay_usec(500)
		await wait_ticks(1)
	for tick in 60:
		OS.delay_usec(16_667)
		await wait_ticks(1)


func _lay(rows: PackedStringArray) -> TileMapLayer:
	var layer := TileMapLayer.new()
	layer.tile_set = _wall_tiles()
	_grid = AStarGrid2D.new()
	_grid.region = Rect2i(0, 0, rows[0].strip_edges().length(), rows.size())
	_grid.diagonal_mode = AStarGrid2D.DIAGONAL_MODE_ONLY_IF_NO_OBSTACLES
	_grid.default_estimate_heuristic = AStarGrid2D.HEURISTIC_OCTILE
	_grid.update()
	for y in rows.size():
		for x in _grid.region.size.x:
			if not rows[y][x] in ".G":
				layer.set_cell(Vector2i(x, y), 0, Vector2i.ZERO)
				_grid.set_point_solid(Vector2i(x, y))
	return layer


func _wall_tiles() -> TileSet:
	var tiles := TileSet.new()
	tiles.tile_size = Vector2.ONE * CELL
	tiles.add_physics_layer()
	var atlas := TileSetAtlasSource.new()
	atlas.texture = ImageTexture.create_from_image(Image.create(16, 16, false, Image.FORMAT_RGBA8))
	tiles.add_source(atlas)
	atlas.create_tile(Vector2i.ZERO)
	var half := CELL / 2.0
	var square: PackedVector2Array = [
		Vector2(-half, -half), Vector2(half, -half), Vector2(half, half), Vector2(-half, half)
	]
	atlas.get_tile_data(Vector2i.ZERO, 0).set("physics_layer_0/polygon_0/points", square)
	return tiles


func _by_prowl(from: Vector2i, to: Vector2i) -> bool:
	var middle := Vector2.ONE * CELL / 2.0
	var points := _map.find_path(from * CELL + middle, to * CELL + middle).points
	return points[-1].distance_to(to * CELL + middle) < 1.0


func _by_grid(from: Vector2i, to: Vector2i) -> bool:
	return not _grid.get_point_path(from, to).is_empty()


## `find` returns whether its path gets to the goal.
func _time(find: Callable, trips: Array[Vector4i]) -> float:
	var arrivals := 0
	var start := Time.get_ticks_usec()
	for trip in trips:
		arrivals += int(find.call(Vector2i(trip.x, trip.y), Vector2i(trip.z, trip.w)))
	var time := float(Time.get_ticks_usec() - start) / trips.size()
	require(arrivals == trips.size(), "%s arrived only %d times" % [find.get_method(), arrivals])
	return time
