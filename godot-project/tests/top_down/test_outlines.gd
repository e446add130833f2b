extends "tiles.gd"
## What a 2D map is baked from, and how it follows that.

const CORRIDOR := ["#########", "#..###..#", "#.......#", "#..###..#", "#########"]


func test_fifteen_passes_thirty_two_and_seventeen_does_not():
	var layer = layer_of(CORRIDOR)
	for angle in [0.0, 0.6]:
		layer.rotation = angle
		for source in [PursuitMap2D.EVERYWHERE, PursuitMap2D.NAVIGATION]:
			for radius in [15, 15.75, 15.95, 17]:
				await start({agent_radius = radius, floor_source = source})
				var ends = [Vector2(64, 80), Vector2(224, 80)].map(layer.to_global)
				same(is_open(ends[0], ends[1]), radius < 15.8, str([angle, source, radius]))
				if radius < 15.8:
					var agent = walker(ends[0], {target_position = ends[1]}, radius)
					await until(agent.is_target_reached, 1.2)
					agent.get_parent().free()
				map.free()


func test_tiles_and_shapes_that_share_a_corner_leave_no_gap():
	layer_of(["####", "#.##", "##.#", "####"])
	for corner in [Vector2(-1, -1), Vector2(1, 1)]:
		solid(box(Vector2(400, 400)), Vector2(900, 0) + corner * 200)
	await start({agent_radius = 0})
	check(not is_open(cell(1, 1), cell(2, 2)))
	check(map.find_path(Vector2(890, 10), Vector2(910, -10)).length > 1500)


func test_an_edited_cell_is_in_the_mesh_within_three_ticks():
	for side in [5, 256]:
		var layer = layer_of(range(side).map(func(_row): return ".".repeat(side)))
		layer.navigation_enabled = false
		await start()
		for is_shown in [true, false]:
			layer.visible = is_shown
			await ticks(7)
			var baked = map.get_statistics().tiles_baked
			var changes = record(map.tiles_changed)
			paint(layer, Vector2i(3, 3), WALL)
			await ticks(3)
			near(gap_at(cell(3, 3)), 28.0, 0.01, "with a wall")
			layer.erase_cell(Vector2i(3, 3))
			await ticks(3)
			near(gap_at(cell(3, 3)), 0.0, 0.01, "without")
			check(changes[0].has_point(cell(3, 3)) and map.get_statistics().tiles_baked < baked + 9)
		map.free()
		layer.free()


func test_every_shape_keeps_the_radius():
	var capsule = CapsuleShape2D.new()
	capsule.height = 100
	var segment = SegmentShape2D.new()
	segment.b = Vector2(0, 80)
	var convex = ConvexPolygonShape2D.new()
	convex.points = [Vector2(-30, -40), Vector2(30, 0), Vector2(-30, 40)]
	var concave = ConcavePolygonShape2D.new()
	concave.segments = [Vector2(-50, -50), Vector2(50, -50), Vector2(50, -50), Vector2(50, 50)]
	var boundary = WorldBoundaryShape2D.new()
	var rng = RandomNumberGenerator.new()
	rng.seed = 1
	# On its own thread, the engine gives a new shape its size only in the next tick.
	var probes = [circle(11.9), circle(13.4)]
	await start()
	var query = PhysicsShapeQueryParameters2D.new()
	for shape in [box(Vector2(80, 20)), circle(45), capsule, segment, convex, concave, boundary]:
		var body = solid(shape, Vector2(20, 10))
		body.rotation = rng.randf() * TAU
		await ticks()
		await until(func(): return not map.is_baking())
		for sample in 150:
			query.transform.origin = Vector2(rng.randf_range(-90, 90), rng.randf_range(-90, 90))
			var is_ground = gap_at(query.transform.origin) < 0.01
			query.shape = probes[0 if is_ground else 1]
			var hits = body.get_world_2d().direct_space_state.intersect_shape(query)
			same(hits.is_empty(), is_ground, "%s at %s" % [shape, query.transform.origin])
		body.free()


func test_bodies_are_followed_as_they_move_grow_and_go():
	var crate = solid(box(Vector2(40, 40)), Vector2.ZERO)
	solid(circle(20), Vector2(0, 200), CharacterBody2D)
	await start()
	same(gap_at(Vector2(0, 200)), 0.0, "under a character")
	var shape = crate.get_node("Shape")
	for edit in [
		[func(): crate.position.x = 10, 22.0],
		[func(): shape.shape.size = Vector2(60, 60), 32.0],
		[func(): shape.disabled = true, 0.0],
		[func(): shape.disabled = false, 32.0],
		[func(): crate.scale = Vector2(-2, 2), 62.0],
		[func(): map.collision_mask = 2, 0.0],
		[func(): crate.collision_layer = 2, 62.0],
		[func(): crate.free(), 0.0],
	]:
		edit[0].call()
		await ticks(12)
		near(gap_at(Vector2.ZERO), edit[1], 0.01)


func test_a_layer_is_followed_as_it_is_scaled_flipped_and_given_other_shapes():
	var layer = layer_of(["h"], {scale = Vector2(4, 2)})
	await start()
	var data = layer.get_cell_tile_data(Vector2i.ZERO)
	for edit in [
		[func(): pass, 26.0],
		[func(): paint(layer, Vector2i.ZERO, HALF, TileSetAtlasSource.TRANSFORM_FLIP_H), 0.0],
		[func(): layer.position.x = -64, 26.0],
		[func(): layer.collision_enabled = false, 0.0],
		[func(): layer.collision_enabled = true, 26.0],
		[func(): data.set_collision_polygon_points(0, 0, rectangle(Vector2(32, 32))), 44.0],
		[func(): layer.enabled = false, 0.0],
	]:
		edit[0].call()
		await ticks(4)
		near(gap_at(Vector2(14, 32)), edit[1], 0.01)


func test_a_polygon_that_crosses_itself_gives_the_engines_shape_or_one_message():
	var bow = [Vector2(-50, -50), Vector2(50, 50), Vector2(50, -50), Vector2(-50, 50)]
	var knot = (
		bow.slice(0, 2) + [Vector2(0, 80), Vector2(90, 0), Vector2(-90, 20), Vector2(20, -70)]
	)
	expect_message("Convex decomposing failed")
	expect_message("/Knot: polygon crosses itself")
	add(CollisionPolygon2D.new(), add(StaticBody2D.new()), {polygon = bow})
	add(CollisionPolygon2D.new(), solid(null, Vector2(300, 0)), {name = "Knot", polygon = knot})
	await start()
	await ticks(9)
	same([gap_at(Vector2(40, 0)), gap_at(Vector2(300, 10))], [22.0, 0.0])


func test_an_empty_level_is_open_ground_without_end():
	await start()
	var agent = walker(Vector2.ZERO, {target_position = Vector2(200, 100)})
	await until(agent.is_target_reached, 2)
	agent.target_position = Vector2(3000, 0)
	await ticks(2)
	await until(agent.is_target_reached, 25)
	near(place_of(agent), Vector2(3000, 0), 40)
	map.bake_bounds = Rect2(-100, -100, 3200, 300)
	await seconds(1)
	await until(func(): return not map.is_baking())
	near(map.get_closest_point(Vector2(0, -900)), Vector2(0, -100), 0.01)
	expect_message("/Map: the mesh is empty, because floor_source is NAVIGATION")
	map.floor_source = PursuitMap2D.NAVIGATION
	await seconds(6)


func test_a_bubble_crosses_an_endless_plain_and_a_vast_box_is_refused():
	await start({bubble_radius = 700})
	var agent = walker(Vector2.ZERO, {target_position = Vector2(9000, 0), move_speed = 900})
	await until(agent.is_target_reached, 12)
	check(map.get_tile_count() < 60, map.get_tile_count())
	expect_message("/Map: bubble_radius is 0, but the level has more than 65536 tiles")
	map.bake_bounds = Rect2(-1e6, -1e6, 2e6, 2e6)
	map.bubble_radius = 0
	await ticks(9)


func test_baked_regions_are_joined_and_shrunk_once():
	for x in [0, 200]:
		var polygon = NavigationPolygon.new()
		polygon.add_outline(rectangle(Vector2(200, 40)))
		NavigationServer2D.bake_from_source_geometry_data(
			polygon, NavigationMeshSourceGeometryData2D.new()
		)
		add(
			NavigationRegion2D.new(), self, {navigation_polygon = polygon, position = Vector2(x, 0)}
		)
	await start({floor_source = PursuitMap2D.NAVIGATION})
	near(map.get_closest_point(Vector2(0, 99)), Vector2(0, 8), 0.1)
	check(is_open(Vector2.ZERO, Vector2(200, 0)))
	get_child(1).enabled = false
	await ticks(3)
	check(not is_open(Vector2.ZERO, Vector2(250, 0)))


func test_tiles_give_a_kind_or_a_cost_and_the_top_layer_counts():
	layer_of([".~~~.", ".~~~.", ".~~~."])
	await start({cost_layer = &"cost", floor_source = PursuitMap2D.NAVIGATION})
	near(map.find_path(cell(0, 1), cell(4, 1)).cost, 32 + 96 * 5.0, 0.1)
	map.cost_layer = &"kind"
	await ticks(20)
	same([0, 1].map(func(x): return map.get_terrain_at(cell(x, 1))), [&"", &"mud"])
	var profile = PursuitProfile.new()
	profile.entry_costs = {mud = 100}
	near(map.find_path(cell(0, 1), cell(4, 1), profile).cost, 228.0, 0.1)
	var bridge = layer_of(["", " ~"], {navigation_enabled = false})
	bridge.get_cell_tile_data(Vector2i(1, 1)).set_custom_data("kind", "bridge")
	add(PursuitTerrain2D.new(), self, {position = cell(3, 1), size = Vector2(20, 20)})
	await ticks(3)
	same(
		[1, 2, 3].map(func(x): return map.get_terrain_at(cell(x, 1))), [&"bridge", &"mud", &"rough"]
	)
	map.free()
	expect_message('/Map: cost_layer is "kidn", but no TileSet')
	await start({cost_layer = &"kidn"})


func test_noises_and_searches_go_by_the_map():
	layer_of(["#######", "#..#..#", "#..#..#", "#.....#", "#######"])
	var ear = add(HearingDetector2D.new(), self, {position = cell(4, 1), wall_damping = 0.0})
	var levels = []
	ear.noise_heard.connect(func(_place, loudness, _source, _tag): levels.append(loudness))
	await start()
	var way = map.find_path(cell(2, 1), cell(4, 1)).length
	var door = add(PursuitDoor2D.new(), self, {position = cell(3, 3), rotation = PI / 2})
	for is_shut in [false, true]:
		door.open = not is_shut
		await ticks(2)
		ProwlServer.make_noise_at(ear, cell(2, 1), 1000.0)
	near(Vector2(levels[0], levels[1]), Vector2(1 - way / 1000, 1 - way / 300), 0.01)
	var guard = walker(cell(1, 1)).get_parent()
	var alert = add(AlertSystem.new(), guard)
	alert.report_2d(cell(1, 1))
	var place = add(AlertSquad.new(), self, {members = [guard]}).get_search_point_2d(guard)
	check(place.is_finite() and is_open(cell(1, 1), place), place)
