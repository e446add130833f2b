extends "../support/stage.gd"
## Godot withholds a resource's `changed` signal while a loader thread reloads it in place.

const Terrace := preload("../side_view/terrace.gd")
## Each time that it is made, it has a shape emit its signal on the same thread.
const ANNOUNCER := """extends Resource
func _init():
	instance_from_id(%d).changed.emit()
"""

var _files = {}


func variants():
	return ["3D", "2D"]


func _enter_tree():
	ProwlServer.deterministic = true


func _exit_tree():
	ProwlServer.deterministic = false
	_files.keys().map(DirAccess.remove_absolute)


func _from_file(resource):
	var path = "user://reloaded_%d_%d.tres" % [OS.get_process_id(), resource.get_instance_id()]
	ResourceSaver.save(resource, path)
	_files[path] = load(path)
	return _files[path]


func _reload(resource, contents):
	ResourceSaver.save(contents, resource.resource_path)
	var mode = ResourceLoader.CACHE_MODE_REPLACE
	same(await _load_in_background(resource.resource_path, mode), resource, "what was reloaded")


func _load_in_background(path, cache_mode):
	# The main thread can collect a load before its task has ended, and Godot then leaks a token.
	var collector = Thread.new()
	var request_and_collect = func():
		ResourceLoader.load_threaded_request(path, "", false, cache_mode)
		return ResourceLoader.load_threaded_get(path)
	collector.start(request_and_collect)
	while collector.is_alive():
		OS.delay_usec(200)
		# No tick passes before that, so the engine's own nodes never meet a half-loaded resource.
		if ResourceLoader.load_threaded_get_status(path) == ResourceLoader.THREAD_LOAD_LOADED:
			await ticks()
	return collector.wait_to_finish()


func _baked_map():
	solid("StaticBody", box(30, 30, 1) if is_3d else box(1, 1, 1), at(0, -1, -0.5))
	var map = add(prowl("PursuitMap"))
	await until(map.is_ready)
	return map


func _is_blocked(map):
	return not map.is_line_walkable(at(4, 2), at(4, 8))


func test_a_reloaded_wall_shows_within_four_seconds_or_on_invalidate():
	var shape = _from_file(box(2, 1, 4))
	solid("StaticBody", shape, at(0, 5, 2))
	var map = await _baked_map()
	check(not _is_blocked(map))
	await _reload(shape, box(16, 1, 4))
	await until(_is_blocked.bind(map), 4.0, "the longer wall")
	await until(func(): return not map.is_baking())
	await _reload(shape, box(2, 1, 4))
	if is_3d:
		map.invalidate(AABB(at(-8, 6), Vector3(16, 4, 2)))
	else:
		map.invalidate(Rect2(at(-8, 4), Vector2(2, 16) * metre))
	await until(func(): return not map.is_baking(), 0.5, "the bake")
	check(not _is_blocked(map), "the shorter wall is not baked")


func test_a_signal_from_a_loader_thread_arrives():
	var shape = box(2, 1, 4)
	solid("StaticBody", shape, at(0, 5, 2))
	var map = await _baked_map()
	var script = GDScript.new()
	script.source_code = ANNOUNCER % shape.get_instance_id()
	script.reload()
	var announcer = _from_file(script.new())
	await ticks(2)
	shape.set_block_signals(true)
	shape.size = box(16, 1, 4).size
	shape.set_block_signals(false)
	await _load_in_background(announcer.resource_path, ResourceLoader.CACHE_MODE_IGNORE)
	await ticks(2)
	check(map.is_baking() or _is_blocked(map), "the signal is lost")


func test_a_reloaded_mesh_library_or_tile_set_shows():
	var make_blocks = _library_of if is_3d else _tile_set_of
	var blocks = _from_file(make_blocks.call(0))
	if is_3d:
		var grid = add(GridMap.new(), self, {mesh_library = blocks, position = at(-1, 6, -1)})
		grid.set_cell_item(Vector3i.ZERO, 0)
	else:
		var corner = at(0, 5) - Vector2(16, 16)
		var layer = add(TileMapLayer.new(), self, {tile_set = blocks, position = corner})
		layer.set_cell(Vector2i.ZERO, 0, Vector2i.ZERO)
	var map = await _baked_map()
	check(not _is_blocked(map))
	await _reload(blocks, make_blocks.call(4))
	await until(_is_blocked.bind(map), 4.0, "the shifted block")


## Its item's block is so many metres to the right. The shape is the same in each.
func _library_of(shift):
	var shape = _files.values()[0] if _files else _from_file(box(1, 1, 4))
	var library = MeshLibrary.new()
	library.create_item(0)
	library.set_item_shapes(0, [shape, Transform3D(Basis(), at(shift, 0, 2))])
	return library


func _tile_set_of(shift):
	var tiles = Terrace.tile_set(32)
	var data = tiles.get_source(0).get_tile_data(Vector2i.ZERO, 0)
	var corners = Transform2D(0, at(shift, 0)) * data.get_collision_polygon_points(0, 0)
	data.set_collision_polygon_points(0, 0, corners)
	return tiles


func test_a_reloaded_target_shows_round_a_wall():
	var shape = _from_file(box(0.5, 0.5, 2))
	var target = solid("CharacterBody", shape, at(0, 10, 1))
	target.add_to_group("player")
	wall(0, 5, 1.0, 2.5)
	var eye = guard()
	await sees(eye, [])
	await _reload(shape, box(12, 0.5, 8))
	await until(eye.is_target_visible.bind(target), 4.0, "the larger target")


func test_a_reloaded_concealment_volume_hides():
	var shape = _from_file(box(0.1, 0.1, 0.1))
	var volume = add(prowl("ConcealmentVolume"), self, {position = at(3, 5), density = 1e3})
	add(make("CollisionShape"), volume, {shape = shape})
	var target = player(0, 10)
	var eye = guard()
	await sees(eye, [target])
	await _reload(shape, box(20, 6, 10))
	await until(func(): return not eye.is_target_visible(target), 4.0, "the larger volume")


func test_a_reloaded_falloff_curve_counts():
	var curve = _from_file(_level_curve(1.0))
	var target = player(0, 10)
	var eye = guard({distance_falloff = curve})
	await sees(eye, [target])
	await _reload(curve, _level_curve(0.0))
	await until(func(): return eye.get_visibility(target) == 0.0, 4.0, "the lower curve")


func _level_curve(height):
	var curve = Curve.new()
	curve.add_point(Vector2(0, height))
	curve.add_point(Vector2(1, height))
	return curve


func test_a_reloaded_road_is_read_again():
	var curve = _from_file(_straight_curve(10.0))
	add(PursuitRoad.new(), self, {curve = curve})
	await ticks(2)
	expect_message("so the road is ignored")
	await _reload(curve, _straight_curve(1e8))
	await seconds(2.5)


func _straight_curve(length):
	var curve = Curve3D.new()
	curve.add_point(Vector3.ZERO)
	curve.add_point(Vector3.RIGHT * length)
	return curve


func test_a_reloaded_profile_counts():
	var profile = _from_file(PursuitProfile.new())
	var map = await _baked_map()
	add(prowl("PursuitTerrain"), self, {kind = "mud", size = box(40, 40, 4).size})
	await until(func(): return not map.is_baking())
	var before = map.find_path(at(4, 2), at(4, 8), profile).cost
	var wary = PursuitProfile.new()
	wary.travel_costs = {"mud": 3.0}
	await _reload(profile, wary)
	near(map.find_path(at(4, 2), at(4, 8), profile).cost / before, 3.0, 0.01, "the rise in cost")
