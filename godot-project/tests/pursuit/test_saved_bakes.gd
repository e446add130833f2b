extends "../support/stage.gd"

const Builder := preload("../support/levels/builder.gd")
const Plan := preload("../support/levels/plan.gd")
const Tiles := preload("../top_down/tiles.gd")

var map


func variants():
	return ["3D", "2D"]


func _start(properties = {}):
	if map:
		map.free()
	map = add(prowl("PursuitMap"), self, properties.merged({name = "Map"}))
	await _settle()


func _settle():
	while map.is_baking():
		OS.delay_usec(200)
		await ticks()


## Walls in several tiles, with the bake of them.
func _yard():
	ground()
	var walls = range(6).map(func(index): return wall(index * 14 - 36, index * 12 - 30))
	walls.map(func(body): turn_right(body, 17))
	await ticks(2)
	await _start()
	return [walls, map.get_bake()]


func _loaded():
	return map.get_statistics().tiles_loaded


func _is_blocked(right, ahead):
	return not map.is_line_walkable(at(right, ahead - 2), at(right, ahead + 2))


func test_a_bake_comes_back_from_either_kind_of_file():
	var bake = (await _yard())[1]
	var polygons = map.get_statistics().polygons
	check(bake.get_tile_count() >= 4)
	for extension in ["res", "tres"]:
		var path = "user://bake_%d.%s" % [OS.get_process_id(), extension]
		same(ResourceSaver.save(bake, path), OK)
		await _start({baked_data = ResourceLoader.load(path, "", ResourceLoader.CACHE_MODE_IGNORE)})
		DirAccess.remove_absolute(path)
		same([_loaded(), map.get_statistics().polygons], [bake.get_tile_count(), polygons])
		same(map.get_statistics().bake_seconds, 0.0)
		same(map.get_bake().data, bake.data)
		check(_is_blocked(-36, -30))


func test_what_has_changed_since_is_baked_again_and_so_are_later_edits():
	var yard = await _yard()
	yard[0][0].position += at(0, 6)
	await _start({baked_data = yard[1]})
	check(_loaded() in range(1, yard[1].get_tile_count()), "%d tiles were loaded" % _loaded())
	same([_is_blocked(-36, -30), _is_blocked(-36, -24), _is_blocked(34, 30)], [false, true, true])
	yard[0][5].free()
	await ticks(2)
	await _settle()
	check(not _is_blocked(34, 30))


func test_a_bubble_takes_its_tiles_from_a_whole_bake():
	var bake = (await _yard())[1]
	var agent = add(prowl("PursuitAgent"), character(-36, -34), {radius = 0.4 if is_3d else 12.0})
	await _start({baked_data = bake, bubble_radius = 12 * metre})
	same([_is_blocked(-36, -30), map.get_statistics().bake_seconds], [true, 0.0])
	var before = _loaded()
	agent.get_parent().position = at(34, 26)
	await until(func(): return _loaded() > before and not map.is_baking())
	same([_is_blocked(34, 30), map.get_statistics().bake_seconds], [true, 0.0])


func test_a_bad_bake_gives_one_warning_and_a_fresh_one():
	var sound = (await _yard())[1].data
	var altered = sound.duplicate()
	altered[sound.size() - 9] ^= 1
	var newer = sound.duplicate()
	newer.encode_u32(4, 2)
	var cases = {
		"is empty": [PackedByteArray()],
		"is damaged": [altered, sound.slice(0, sound.size() - 1), sound.slice(0, 6)],
		"does not hold a Prowl bake": [var_to_bytes("a saved game")],
		"has format version 2": [newer],
	}
	for cause in cases:
		for data in cases[cause]:
			var bake = PursuitBake.new()
			bake.data = data
			expect_message("Map: baked_data " + cause)
			await _start({baked_data = bake})
			same([bake.get_tile_count(), _loaded(), _is_blocked(-36, -30)], [0, 0, true], cause)
			contains(map.get_setup_warnings(), cause)
			await ticks()


func test_a_bake_for_other_settings_is_reported():
	var bake = (await _yard())[1]
	expect_message("baked_data was made for another level or with other settings")
	await _start({baked_data = bake, agent_radius = map.agent_radius * 1.5})
	same([_loaded(), _is_blocked(-36, -30)], [0, true])


func test_there_is_no_bake_before_the_map_is_ready():
	expect_message("get_bake was called before the map was ready")
	same(add(prowl("PursuitMap")).get_bake(), null)


func _painted_layers():
	var level = add(Node2D.new())
	for kind in [Tiles.MUD, Tiles.FLOOR, Tiles.WALL]:
		var layer = add(TileMapLayer.new(), level, {tile_set = Tiles.tile_set()})
		for index in 200:
			layer.set_cell(Vector2i(index * 7 % 40, index * (kind + 2) % 37), 0, Vector2i(kind, 0))
	return level


func test_a_level_that_is_built_again_matches_in_every_way_of_building():
	for way in Builder.WAYS if is_3d else ["tiles"]:
		var bake = null
		for visit in 2:
			var level = add(Builder.new(Plan.new(3), way)) if is_3d else _painted_layers()
			if is_3d:
				level.cart.free()
			await ticks(3)
			var settings = {max_drop_height = 2.0} if is_3d else {cost_layer = &"kind"}
			await _start(settings.merged({baked_data = bake}))
			if bake:
				same(_loaded(), bake.get_tile_count(), way)
				same(map.get_bake().data.size(), bake.data.size(), way)
			bake = map.get_bake()
			check(bake.get_tile_count() >= 4)
			map.free()
			level.free()
