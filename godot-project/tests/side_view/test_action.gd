extends "terrace.gd"
## Hazards, terrains, steps and the jumps of an action game's controller.

const STREET := ["", "", "", "", "", "####################"]
const SPIKES := Rect2(288, 148, 64, 12)


## Returns the kinds of the links that it took.
func _goes_clear_of(rect, agent, place):
	var touches = []
	var watch = func():
		if rect.intersects(box_of(agent.get_parent())):
			touches.append(feet_of(agent))
	get_tree().physics_frame.connect(watch)
	var kinds = await goes(agent, place)
	get_tree().physics_frame.disconnect(watch)
	same(touches.slice(0, 1), [], "the first touch")
	return kinds


func test_areas_and_bodies_that_are_hazards_are_jumped():
	for kind in ["Area2D", "StaticBody2D"]:
		lay(STREET, {hazard_mask = HAZARD_LAYER})
		hazard(SPIKES, kind)
		await settle()
		same((await _goes_clear_of(SPIKES, runner(at(2, 4)), at(17, 4))).size(), 1)


func test_tiles_that_are_hazards_are_not_landed_on():
	lay(STREET.slice(0, 5) + ["#########  #########"], {hazard_mask = HAZARD_LAYER})
	var lava = add(TileMapLayer.new(), level, {tile_set = tile_set(cell)})
	lava.tile_set.set_physics_layer_collision_layer(0, HAZARD_LAYER | 1)
	for x in [9, 10]:
		lava.set_cell(Vector2i(x, 5), 0, Vector2i.ZERO)
	await settle()
	await _goes_clear_of(Rect2(288, 159, 64, 32), runner(at(2, 4)), at(17, 4))


func test_a_hazard_that_cannot_be_jumped_bars_the_way_until_it_goes():
	await build(STREET, {hazard_mask = HAZARD_LAYER})
	var fire = hazard(Rect2(288, -200, 32, 360))
	await settle()
	var agent = runner(at(2, 4))
	await is_refused(agent, at(17, 4))
	await seconds(2)
	check(feet_of(agent).x < 288 - 12, feet_of(agent))
	fire.free()
	await until(func(): return agent.get_status() == PlatformerAgent2D.ARRIVED)


func test_an_agent_that_is_put_in_a_hazard_leaves_it():
	lay(STREET, {hazard_mask = HAZARD_LAYER})
	hazard(SPIKES)
	await settle()
	var agent = runner(at(10, 4), {target_position = at(17, 4)})
	await until(func(): return agent.get_status() == PlatformerAgent2D.ARRIVED)


func test_a_double_jump_reaches_a_higher_ledge():
	var rows = ["", "", "", "        ####", "", "", "", "", "############"]
	await build(rows)
	await is_refused(runner(at(2, 7)), at(10, 2))
	await build(rows, {air_jumps = 1})
	await goes(runner(at(2, 7)), at(10, 2))


func test_a_heavy_body_backs_off_for_a_run_up():
	var legs = {fall_gravity_scale = 2.0, ground_acceleration = 400, air_acceleration = 150}
	await build(["", "", "", "", "######     ######"], legs)
	same((await goes(runner(at(5, 3)), at(14, 3))).size(), 1)


func test_a_low_step_is_walked_over():
	lay(STREET)
	slab("StaticBody2D", Vector2(200, 3), Vector2(400, 157))
	await settle()
	var kinds = await goes(runner(at(2, 4)), at(18, 4))
	same(kinds.size(), 0 if variant == "driven" else 1, "its jumps")


func test_a_negative_jump_velocity_is_the_same():
	await build(["", "", "", "", "      ####", "", "##########"], {jump_velocity = -450})
	near(map.find_path(at(1, 5), at(8, 3)).points[-1], at(8, 3), 1)


func test_ladders_that_meet_are_one():
	var rows = ["", "", "####=####"]
	rows.resize(12)
	lay(rows.map(func(row): return row if row else "") + ["#########"])
	for part in 4:
		add(PlatformerLadder2D.new(), level, {position = at(4, 11 - 2.5 * part), length = 80})
	await settle()
	same(await goes(runner(at(1, 11)), at(7, 1)), [PursuitPath2D.LinkKind.LADDER])


func test_agents_do_not_stand_inside_each_other():
	await build(STREET)
	var goal = add(Marker2D.new(), level, {position = at(15, 4)})
	var agents = range(5).map(func(x): return runner(at(x, 4), {target = goal}))
	await seconds(6)
	var places = agents.map(func(agent): return feet_of(agent).x)
	places.sort()
	for index in 4:
		near(places[index + 1] - places[index], 24, 3, str(places))
	await seconds(1)
	check(agents.all(func(agent): return feet_of(agent).x in places), "they still move")


func test_terrains_and_obstacles_apply():
	lay(STREET)
	var mud = {position = SPIKES.get_center(), size = SPIKES.size, kind = &"mud", travel_cost = 1.0}
	add(PursuitTerrain2D.new(), level, mud)
	await settle()
	same((await goes(runner(at(2, 4)), at(17, 4))).size(), 0)
	var dainty = PursuitProfile.new()
	dainty.travel_costs = {&"mud": INF}
	await _goes_clear_of(SPIKES, runner(at(2, 4), {profile = dainty}), at(14, 4))
	dainty = PursuitProfile.new()
	dainty.travel_costs = {&"mud": 20.0}
	same((await goes(runner(at(2, 4), {profile = dainty}), at(12, 4))).size(), 1)
	lay(STREET)
	add(PursuitObstacle2D.new(), level, {position = Vector2(320, 150), radius = 16})
	await settle()
	await _goes_clear_of(Rect2(310, 140, 20, 20), runner(at(2, 4)), at(17, 4))


func test_the_map_tells_of_terrains_and_of_plain_walks():
	lay(["", "", "", "", "    /#`", "############  ######"])
	add(PursuitTerrain2D.new(), level, {position = at(9, 4), size = Vector2(32, 32), kind = &"mud"})
	await settle()
	same([9, 1, 13].map(func(x): return map.get_terrain_at(at(x, 4))), [&"mud", &"", &""])
	check(map.is_line_walkable(at(1, 4), at(11, 4)) and map.is_line_walkable(at(11, 4), at(5, 3)))
	check(not map.is_line_walkable(at(1, 4), at(16, 4)), "the gap was walked")
	var dainty = PursuitProfile.new()
	dainty.travel_costs = {&"mud": INF}
	check(not map.is_line_walkable(at(1, 4), at(11, 4), dainty), "the mud was walked")


func test_the_map_finds_places():
	await build(["", "", "", "            #", "            #", "####################"])
	check(map.find_cover(at(11, 4), at(2, 4), 400).x > 13 * cell)
	var post = map.find_firing_position(at(17, 4), at(2, 4), 64, 160)
	check(post.x > at(2, 4).x + 60 and post.x < at(2, 4).x + 165, post)
	check(map.find_flee_position(at(5, 4), [at(2, 4)], 150).x > at(7, 4).x)
	var points = Array(map.get_reachable_points(at(5, 4), 100, 20))
	check(points.size() > 4 and points.all(func(point): return point.distance_to(at(5, 4)) < 101))


func test_agents_with_no_room_before_their_target_stand_beyond_it():
	lay(STREET, {hazard_mask = HAZARD_LAYER})
	hazard(SPIKES)
	await settle()
	var goal = add(Marker2D.new(), level, {position = at(13, 4)})
	var agents = range(6).map(func(x): return runner(at(x, 4), {target = goal}))
	await seconds(8)
	var places = agents.map(func(agent): return feet_of(agent).x)
	places.sort()
	for index in 5:
		check(places[index + 1] - places[index] > 11, places)
