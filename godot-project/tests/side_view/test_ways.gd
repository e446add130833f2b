extends "terrace.gd"
## Each kind of way, with an agent that drives its body and one that presses buttons.

const GAP := ["", "", "", "", "#####    #####"]


func test_it_jumps_a_gap_and_flips_to_come_back():
	await build(GAP)
	var agent = runner(at(1, 3))
	same(agent.get_setup_warnings(), PackedStringArray())
	var exits = record(agent.link_exited)
	same(await goes(agent, at(12, 3)), [PursuitPath2D.JUMP])
	same(await goes(agent, at(1, 3)), [PursuitPath2D.JUMP])
	same(exits.size(), 2)
	same(agent.get_facing(), Vector2.LEFT)
	same(agent.get_parent().global_transform.x.x < 0, agent.move_parent, "its mirroring")


func test_a_gap_that_is_too_wide_is_unreachable_and_it_waits_at_the_brink():
	await build(["", "", "#####       #####"])
	var agent = runner(at(0, 1))
	var refusals = record(agent.target_unreachable)
	await is_refused(agent, at(14, 1))
	await seconds(2)
	near(feet_of(agent), at(4, 1), 16)
	same(refusals.size(), 1)


func test_it_jumps_out_and_back_onto_the_ledge_overhead():
	await build(["", "", "####", "", "", "####"])
	same(await goes(runner(at(1, 4)), at(1, 1)), [PursuitPath2D.JUMP])


func test_it_goes_up_and_down_through_one_way_platforms():
	var rows = ["#   #", "#   #", "#===#", "#   #", "#   #", "#===#", "#   #", "#   #", "#####"]
	await build(rows)
	var agent = runner(at(2, 7))
	same(await goes(agent, at(2, 1)), [PursuitPath2D.JUMP, PursuitPath2D.JUMP])
	same(await goes(agent, at(2, 7)), [PursuitPath2D.DROP, PursuitPath2D.DROP])
	await goes(agent, at(2, 4))
	map.drop_through = false
	await is_refused(agent, at(2, 7))


func test_it_walks_slopes_and_seams_without_a_jump():
	await build(["", "", "      /##`", "     /####`", "    /######`", "#".repeat(60)])
	var agent = runner(at(1, 4))
	same(await goes(agent, at(58, 4)), [])
	agent.target_position = at(1, 4)
	var airborne = 0
	while agent.get_status() != PlatformerAgent2D.ARRIVED and airborne < 1000:
		await ticks()
		airborne += int(not agent.get_parent().is_on_floor())
	check(airborne <= (4 if agent.move_parent else 60), "%d ticks in the air" % airborne)


func test_a_slope_steeper_than_max_slope_is_no_floor():
	var hill = range(6).map(func(y): return " ".repeat(9 - y) + "/" + "#".repeat(y + 2))
	await build(["", ""] + hill + ["############"], {max_slope = 30, jump_velocity = 0})
	await is_refused(runner(at(1, 7)), at(11, 1))


func test_low_ceilings_half_tiles_and_one_tile_gaps_and_ledges():
	var rows = [
		"##########################",
		"         ^^^^^^^          ",
		"                          ",
		"   _                      ",
		"######### ### # # ## #####",
		"######### ################",
		"#                #########",
		"#                #########",
		"##########################",
	]
	await build(rows)
	await goes(runner(at(0, 3)), at(24, 3))
	await goes(runner(at(0, 3)), at(2, 7))


func test_a_driven_body_gets_into_a_tunnel_with_two_pixels_to_spare():
	await build(
		["    ######", "    ######", "          ", "    ######", "    ######", "##########"]
	)
	map.agent_size = Vector2(24, 30)
	var agent = runner(at(0, 4), {move_parent = true})
	agent.get_parent().pad = null
	await goes(agent, at(8, 2))
	map.agent_size = Vector2(24, 32)
	await is_refused(runner(at(0, 4)), at(6, 2))


func test_rounded_and_narrow_bodies_keep_their_footing():
	await build(["", "", "", "         ==   /#", "#   ##       /##", "#            ###", "####"])
	for size in [Vector2(24, 48), Vector2(14, 30)]:
		var capsule = CapsuleShape2D.new()
		capsule.radius = size.x / 2
		capsule.height = size.y
		var agent = runner(at(0, 3), {}, capsule)
		for place in [at(15, 2), at(2, 5), at(9, 2)]:
			await goes(agent, place)


func test_max_fall_height_forbids_a_long_drop():
	await build(["", "", "###", "", "", "", "", "########"], {max_fall_height = 150})
	var agent = runner(at(1, 1))
	await is_refused(agent, at(6, 6))
	map.max_fall_height = 160
	agent.stop()
	same(await goes(agent, at(6, 6)), [PursuitPath2D.DROP])


func test_it_does_not_leap_into_a_pit_to_be_nearer_to_what_it_cannot_reach():
	await build(["", "", "###", "###", "###", "###", "###", "##########", "", "", "        ##"])
	paint(10, 7, "#")
	for y in range(8, 11):
		paint(7, y, "#")
		paint(10, y, "#")
	var agent = runner(at(0, 1))
	await is_refused(agent, at(9, 9))
	await seconds(3)
	near(feet_of(agent).y, at(0, 1).y, 1)


func test_a_tile_destroyed_under_it_or_placed_in_its_arc():
	await build(["", "", "", "", "", "", "######    ######", "", "", "#" + "#".repeat(19)])
	var agent = runner(at(1, 5), {target_position = at(14, 5)})
	await agent.link_entered
	await ticks(6)
	for y in 6:
		paint(9, y, "#")
	await seconds(1.5)
	await goes(agent, at(14, 5))
	for x in [13, 14, 15]:
		paint(x, 6, " ")
	await until(func(): return feet_of(agent).y > at(14, 7).y, 2, "its fall")
	await goes(agent, at(11, 5))


func test_a_shove_knocks_it_off_and_it_plans_again_from_where_it_lands():
	await build(["", "", "", "", "    ####", "", "", "################"])
	var agent = runner(at(5, 3))
	await goes(agent, at(6, 3))
	if agent.move_parent:
		agent.add_impulse(Vector2(700, -200))
	else:
		agent.get_parent().position = at(12, 2)
	await until(func(): return feet_of(agent).y > at(0, 5).y)
	await until(func(): return agent.get_status() == PlatformerAgent2D.ARRIVED)
	near(feet_of(agent), at(6, 3), 6)


func test_a_jump_that_fails_is_tried_otherwise_and_then_given_up():
	await build(["", "", "", "", "      ####", "      ####", "      ####", "##########"])
	var agent = runner(at(0, 6), {move_parent = false})
	agent.get_parent().take_legs(map, 0.7, agent)
	var takeoffs = []
	agent.link_entered.connect(func(_kind, from, _to): takeoffs.append(from.snappedf(1)))
	await is_refused(agent, at(8, 3))
	await seconds(10)
	check(takeoffs.size() in range(2, 7), str(takeoffs))
	check(takeoffs.all(func(from): return takeoffs.count(from) <= 2), str(takeoffs))


func test_another_body_in_its_way_gives_blocked():
	await build(["##########", "", "", "##########"])
	var crate = character(at(5, 2))
	crate.collision_layer = 1
	var agent = runner(at(0, 2), {target_position = at(9, 2), stuck_time = 0.5})
	var verdicts = record(agent.blocked)
	await until(func(): return agent.get_status() == PlatformerAgent2D.BLOCKED)
	crate.free()
	await until(func(): return agent.get_status() == PlatformerAgent2D.ARRIVED)
	same(verdicts.size(), 1)


func test_an_endless_floor_and_plain_bodies():
	lay([])
	var ground = add(StaticBody2D.new(), level)
	add(CollisionShape2D.new(), ground, {shape = WorldBoundaryShape2D.new()})
	slab("StaticBody2D", Vector2(100, 8), Vector2(5000, -80), true)
	slab("StaticBody2D", Vector2(200, 20), Vector2(5200, -130)).rotation = -0.3
	await goes(runner(Vector2(4000, 0)), Vector2(5200, -131))


func test_a_save_at_any_tick_of_a_jump_carries_on():
	await build(GAP)
	for tick in range(0, 50, 7):
		var agent = runner(at(3, 3), {target_position = at(12, 3)})
		await agent.link_entered
		await ticks(tick + 1)
		var body = agent.get_parent()
		var saved = [ProwlServer.save_state(body), body.position, body.velocity]
		body.free()
		agent = runner(saved[1])
		agent.get_parent().position = saved[1]
		agent.get_parent().velocity = Vector2.ZERO if agent.move_parent else saved[2]
		same(ProwlServer.load_state(agent.get_parent(), saved[0]), OK)
		await until(has_verdict.bind(agent), 5, "tick %d: a verdict" % tick)
		near(feet_of(agent), at(12, 3), 6, "tick %d" % tick)
		agent.get_parent().free()


func test_it_walks_down_small_steps():
	lay([])
	for step in 8:
		slab("StaticBody2D", Vector2(30, 40), Vector2(30 * step, 3 * step))
	await settle()
	same(await goes(runner(Vector2.ZERO), Vector2(210, 21)), [])
