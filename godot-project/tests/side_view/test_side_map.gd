extends "terrace.gd"
## What a side view's map answers, and what it and its agents say of a wrong set-up.


func variants():
	return ["driven"]


func test_defaults():
	var expected = {
		PlatformerMap2D.new():
		{
			agent_size = Vector2(24, 48),
			run_speed = 200,
			jump_velocity = 450,
			gravity = 980,
			max_fall_speed = 1000,
			max_slope = 45,
			max_fall_height = 0,
			drop_through = true,
			collision_mask = 0xFFFFFFFF,
			show_debug = false,
		},
		PlatformerAgent2D.new(): {move_speed = 0, turn_mode = PlatformerAgent2D.FLIP_X},
		PlatformerLadder2D.new(): {length = 96},
		FovDetector2D.new(): {one_way_blocks_sight = true},
	}
	for node in expected:
		for key in expected[node]:
			same(node.get(key), expected[node][key], key)
		node.free()


func test_paths_and_points():
	lay(["", "", "", "", "#####    #####", "", "", "", "", "", "", "", "             ###"])
	var bakes = record(map.baked)
	same(map.get_closest_point(Vector2.ZERO), Vector2.INF)
	await settle()
	same(bakes.size(), 1)
	var path = map.find_path(at(0, 3) + Vector2.UP * 24, at(15, 11))
	same(path.status, PursuitPath2D.Status.COMPLETE)
	same(
		Array(path.link_kinds).filter(func(kind): return kind),
		[PursuitPath2D.JUMP, PursuitPath2D.DROP]
	)
	same([path.points[0], path.points[-1]], [at(0, 3), at(15, 11)])
	same(map.find_path(at(15, 11), at(0, 3)).status, PursuitPath2D.Status.UNREACHABLE)
	var profile = PursuitProfile.new()
	profile.allowed_links = 0
	same(map.find_path(at(0, 3), at(10, 3), profile).status, PursuitPath2D.Status.UNREACHABLE)
	same(map.get_closest_point(at(2, 0)), at(2, 3))
	var points = range(200).map(func(_index): return map.get_random_point(at(7, 3), 150))
	check(points.all(func(point): return point.y == 128 and point.distance_to(at(7, 3)) < 150.1))
	check(points.any(func(point): return point.x < 160))
	check(points.any(func(point): return point.x > 288))
	same(map.get_random_point(at(7, 3), 20), Vector2.INF)


func test_an_edit_is_baked_only_where_it_is():
	await build(["", "", "", "=   ".repeat(100), "", "", "#".repeat(400)])
	var before = map.get_statistics()
	paint(200, 5, "#")
	await settle()
	var after = map.get_statistics()
	check(after.chunks_traced - before.chunks_traced in range(1, 7), str(after))
	check(after.floors_linked - before.floors_linked in range(1, before.floors / 8), str(after))
	same(map.get_closest_point(at(200, 4)), at(200, 4))


func test_wrong_set_ups_say_how_to_mend_them():
	await build(["", "", "####"])
	var agent = runner(at(1, 1))
	agent.get_parent().motion_mode = CharacterBody2D.MOTION_MODE_FLOATING
	map.max_slope = 60
	for part in ["Grounded", "floor_max_angle"]:
		contains(agent.get_setup_warnings(), part)
	contains(add(PursuitAgent2D.new(), agent.get_parent()).get_setup_warnings(), "no PursuitMap2D")
	var stray = add(PlatformerAgent2D.new(), add(Node2D.new()), {target_position = Vector2.ZERO})
	contains(stray.get_setup_warnings(), "not a CharacterBody2D")
	expect_message("its parent is not a CharacterBody2D")
	expect_message("has the motion_mode Floating")
	expect_message("agent_size must be from 2 to 1024")
	map.agent_size = Vector2(5000, 1)
	await ticks(3)
	map.free()
	agent.target_position = at(3, 1)
	expect_message("no PlatformerMap2D")
	await ticks(3)
	same(agent.get_status(), PlatformerAgent2D.WAITING)
	contains(add(PlatformerLadder2D.new(), level).get_setup_warnings(), "no PlatformerMap2D")


func test_a_level_without_floors_or_beyond_the_limits_says_so():
	expect_message("has no floors")
	await build([])
	await seconds(1)
	expect_message("262,144 px")
	slab("StaticBody2D", Vector2(1e7, 20), Vector2.ZERO)
	await settle()
	same(map.get_closest_point(Vector2(5000, -9)), Vector2(5000, 0))


func test_a_flank_tactic_warns_before_it_makes_a_grounded_body_fly():
	await build(["", "", "########"])
	var tactic = add(FlankTactic2D.new(), character(at(1, 1)), {target_position = at(6, 1)})
	contains(tactic.get_setup_warnings(), "PlatformerAgent2D")
	expect_message("grounded under gravity")
	await ticks(2)
	var agent = runner(at(1, 1))
	var leader = add(FlankTactic2D.new(), agent.get_parent(), {target_position = at(6, 1)})
	same(leader.get_setup_warnings(), PackedStringArray())
	await until(leader.is_target_reached)
	near(feet_of(agent), at(5, 1), 2)


func test_an_eye_can_see_through_one_way_platforms_and_nothing_else():
	await build(["", "", "====####", "", "===="])
	slab("StaticBody2D", Vector2(100, 8), Vector2(64, 200), true)
	for x in [1, 6]:
		var target = character(at(x, 8))
		var settings = {position = at(x, 0), rotation = PI / 2, min_visible_time = 0}
		var eye = add(FovDetector2D.new(), level, settings)
		eye.targets = [target]
		await seconds(0.3)
		same(eye.get_visible_targets(), [])
		eye.one_way_blocks_sight = false
		await seconds(0.3)
		same(eye.get_visible_targets(), [target] if x == 1 else [])


func test_a_ledge_is_found_on_the_side_that_the_detector_faces():
	await build(["", "", "#        #", "#        #", "#       ##", "##      ##", "##########"])
	var body = character(Vector2(240, 192))
	var detector = add(LedgeDetector2D.new(), body, {clearance_height = 48})
	await ticks(2)
	var hit = detector.find_ledge()
	near(hit.edge_position, Vector2(256, 128), 0.5)
	near(hit.height, 64, 0.5)
	same([hit.wall_normal, hit.top_normal, hit.collider], [Vector2.LEFT, Vector2.UP, layer])
	near(hit.stand_transform.origin, Vector2(267, 128), 1)
	body.scale.x = -1
	same(detector.find_ledge(), null)
	same(detector.get_rejection(), LedgeDetector2D.NO_WALL)
	var found = record(detector.ledge_found)
	detector.monitoring = true
	body.position.x = 80
	await ticks(3)
	near(found[0].edge_position, Vector2(64, 160), 0.5)
	same(found[0].stand_transform.x, Vector2.LEFT)
	var losses = record(detector.ledge_lost)
	paint(1, 3, "#")
	await ticks(3)
	same(losses.size(), 1)


func test_a_body_that_can_stand_on_nothing_is_named():
	await build(["", "", "####"])
	runner(at(1, 1)).get_parent().collision_mask = 8
	runner(at(2, 1)).get_parent().motion_mode = CharacterBody2D.MOTION_MODE_FLOATING
	expect_message("has fallen out of the level")
	expect_message("has the motion_mode Floating")
	await seconds(1)
