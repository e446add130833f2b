extends "garrison.gd"


func _is_blocked(from, to):
	var query = PhysicsRayQueryParameters3D if is_3d else PhysicsRayQueryParameters2D
	var world = level.get_world_3d() if is_3d else level.get_world_2d()
	return not world.direct_space_state.intersect_ray(query.create(from, to, 1)).is_empty()


func test_the_engine_agrees_with_cover_and_firing_positions():
	var rng = RandomNumberGenerator.new()
	var tally = {asked = 0, covers = 0, hidden = 0, shots = 0, clear = 0}
	for level_seed in seeds_for(4, 40):
		new_level()
		await build(Warren.new(level_seed))
		rng.seed = level_seed
		var places = map.get_reachable_points(at(1, 1), 300 * metre, metre)
		for query in 250:
			var from = places[rng.randi() % places.size()]
			var near_ones = map.get_reachable_points(from, 15 * metre, metre)
			var threat = near_ones[rng.randi() % near_ones.size()]
			tally.asked += 1
			var cover = map.find_cover(from, threat, 12 * metre)
			if cover.is_finite():
				var hides = func(up):
					return _is_blocked(threat + at(0, 0, 1.6), cover + at(0, 0, up))
				tally.covers += 1
				tally.hidden += int([0.3, 1.0, 1.7].all(hides))
			var stand = map.find_firing_position(from, threat, 4 * metre, 9 * metre)
			if stand.is_finite():
				near(stand.distance_to(threat) / metre, 6.5, 2.501, "the range")
				tally.shots += 1
				tally.clear += int(not _is_blocked(stand + at(0, 0, 1.6), threat + at(0, 0, 1.0)))
	print("positions, %s: %s" % [variant, tally])
	check(tally.hidden >= 0.99 * tally.covers and tally.covers > 0.7 * tally.asked, tally)
	check(tally.clear == tally.shots and tally.shots > 0.9 * tally.asked, tally)


func test_positions_go_by_walking_distance_and_by_the_profile():
	block(Rect2(-20, 2, 40, 0.4))
	await bake()
	same(map.find_cover(at(0, 0), at(0, -8), 10 * metre), at(INF, INF, INF))
	var points = Array(map.get_reachable_points(at(0, 0), 6 * metre, metre))
	check(points.all(func(point): return flat(point).y < 2 and flat(point).length() <= 6))
	near(points.size(), 75, 8, "the number of points")
	check(map.is_line_walkable(at(-5, 0), at(5, -5)))
	check(not map.is_line_walkable(at(0, 0), at(0, 5)))
	check(not map.is_line_walkable(at(0, 0), at(0, -40)))
	add(prowl("PursuitTerrain"), level, {kind = "lava", position = at(3, 0), size = at(2, 60, 2)})
	await ticks(2)
	await until(func(): return not map.is_baking())
	var profile = PursuitProfile.new()
	profile.travel_costs = {"lava": INF}
	check(map.is_line_walkable(at(0, 0), at(6, 0)))
	check(not map.is_line_walkable(at(0, 0), at(6, 0), profile))
	var away = map.find_flee_position(at(0, 0), [at(-3, -3)], 8 * metre, profile)
	check(not away.is_finite() or flat(away).x < 2.01, away)
	check(flat(map.find_flee_position(at(0, 0), [at(-3, -3)], 8 * metre)).x > 4)


func test_low_cover_and_glass_count_as_they_are_set_to():
	block(Rect2(2, -2, 1, 4), 1.2).collision_layer = 4
	await bake()
	var find = func(): return map.find_cover(at(0, 0), at(12, 0), 6 * metre).is_finite()
	same(find.call(), not is_3d)
	map.set("cover_height", 1.0)
	check(find.call())
	map.cover_mask = 1
	check(not find.call())


func test_bad_questions_are_refused_with_one_message():
	await bake()
	expect_message("find_cover needs finite arguments")
	expect_message("find_cover needs distances of 0 or more")
	expect_message("find_firing_position needs a min_range that is at most max_range")
	expect_message("get_reachable_points needs a spacing that gives at most 65,536 points")
	for repeat in 2:
		check(not map.find_cover(at(NAN, 0), at(0, 0), 5).is_finite())
		check(not map.find_cover(at(1, 0), at(0, 0), NAN).is_finite())
		check(not map.find_firing_position(at(1, 0), at(0, 0), 9, 3).is_finite())
		same(map.get_reachable_points(at(0, 0), INF, 0.01 * metre).size(), 0)
		same(map.get_reachable_points(at(0, 0), 5, 0).size(), 0)
	check(not map.find_flee_position(at(500, 0), [], 5).is_finite())
	check(map.find_firing_position(at(1, 0), at(0, 0), 0, INF).is_finite())
