extends "garrison.gd"
## Hits, threats, suppression, cover and lines of fire.

const RIFLEMAN := {role = ProwlGuard.RANGED}


func test_a_hit_alerts_a_guard_and_its_squad_to_the_attacker():
	await bake()
	var team = squad()
	var bodies = [guard(0, 0, {squad = team}), guard(0, 5, {squad = team})]
	var sniper = player(-22, 0)
	await ticks(2)
	mind_of(bodies[0]).report_hit(sniper)
	for body in bodies:
		await enters(body, ProwlGuard.CHASE, 1.0)
		same(mind_of(body).get_target(), sniper)
	for body in bodies:
		await enters(body, ProwlGuard.ATTACK)


func test_a_hit_from_its_own_side_or_while_it_is_down_is_ignored():
	await bake()
	var bodies = [guard(0, 0), guard(0, 5)]
	await ticks(2)
	mind_of(bodies[0]).report_hit(bodies[1])
	mind_of(bodies[1]).knock_out()
	mind_of(bodies[1]).report_hit(player(-22, 0))
	await ticks(2)
	for body in bodies:
		same(alert_of(body).suspicion_level, 0.0)


func test_it_turns_on_someone_who_shoots_it_in_the_back():
	await bake()
	var body = guard(0, 0)
	player(3, 0)
	var shooter = player(-8, 0)
	await enters(body, ProwlGuard.ATTACK)
	await seconds(2)
	mind_of(body).report_hit(shooter)
	await until(func(): return heard(body, "attack_started").back() == shooter, 6.0)


func test_it_keeps_to_an_enemy_of_a_higher_priority():
	await bake()
	var body = guard(0, 0, RIFLEMAN)
	var chief = player(7, 1)
	part(chief, "PerceptionTarget").priority = 1
	var other = player(5, -1)
	await enters(body, ProwlGuard.ATTACK)
	for hit in 3:
		mind_of(body).report_hit(other)
		await seconds(0.9)
		same(mind_of(body).get_target(), chief)


func test_it_leaves_an_enemy_that_it_cannot_reach_for_one_that_it_can():
	for rect in [
		Rect2(3, -2, 0.2, 4), Rect2(7, -2, 0.2, 4), Rect2(3, -2, 4, 0.2), Rect2(3, 2, 4.2, 0.2)
	]:
		block(rect).collision_layer = 4
	await bake()
	var body = guard(0, 0)
	body.collision_mask = 5
	body.get_node("Eye").fov_angle = 360
	var caged = player(5.5, 0)
	await enters(body, ProwlGuard.CHASE)
	var free = player(-3, 0)
	same(mind_of(body).get_target(), caged)
	await until(func(): return heard(body, "attack_started") == [free], 12.0)


func test_it_goes_straight_on_to_the_next_enemy_when_one_is_freed():
	await bake()
	var body = guard(0, 0, RIFLEMAN)
	player(6, 1)
	player(7, -1)
	await enters(body, ProwlGuard.ATTACK)
	mind_of(body).get_target().free()
	await seconds(1)
	check(not ProwlGuard.SEARCH in heard(body), heard(body))
	same(heard(body, "attack_started").size(), 2)


func test_it_turns_on_an_unseen_attacker_when_its_target_is_freed():
	await bake()
	var body = guard(0, 0, RIFLEMAN)
	var enemies = [player(8, 0), player(-7, 0)]
	await ticks(2)
	mind_of(body).report_hit(enemies[0], 50)
	await seconds(1)
	mind_of(body).report_hit(enemies[1], 1)
	await seconds(0.5)
	enemies[0].free()
	await until(func(): return heard(body, "attack_started").back() == enemies[1], 2.0)


func test_a_squad_hides_from_a_sniper_that_it_cannot_get_at():
	block(Rect2(2, -25, 0.5, 50)).collision_layer = 4
	for z in [-6, 3]:
		block(Rect2(-5, z, 0.5, 3))
	await bake()
	var team = squad()
	var bodies = [guard(-9, -1, RIFLEMAN.merged({squad = team})), guard(-9, 1, {squad = team})]
	var sniper = player(20, 0)
	await ticks(2)
	for hit in 10:
		mind_of(bodies[hit % 2]).report_hit(sniper)
		await seconds(2)
		for body in bodies if hit > 2 else []:
			check(mind_of(body).is_taking_cover() and flat(body.position).x < -5, body.position)
	await enters(bodies[0], ProwlGuard.SEARCH)


func test_a_rifleman_looks_up_at_a_shooter_on_a_tower():
	variant = "3D"
	new_level()
	block(Rect2(4, -1, 2, 2), 6.0)
	await bake()
	var body = ready_guard(0, 0, RIFLEMAN)
	var sniper = player(4.3, 0)
	sniper.position.y = 6.0
	await ticks(2)
	mind_of(body).report_hit(sniper)
	await enters(body, ProwlGuard.ATTACK, 4.0)


func test_riflemen_seldom_walk_through_each_others_fire():
	for z in [-1.2, 5.0]:
		block(Rect2(1, z, 0.8, 2.4), 1.2)
	await bake()
	var settings = RIFLEMAN.merged({squad = squad()})
	var bodies = range(4).map(func(index): return ready_guard(-3, index * 1.5 - 2, settings))
	var enemy = player(8, 0)
	await ticks(2)
	mind_of(bodies[0]).report_hit(enemy)
	var lengths = []
	var running = [0, 0, 0, 0]
	for tick in 3600:
		await ticks()
		for index in 4:
			if bodies[index].mode != ProwlGuard.ATTACK and running[index] > 0:
				lengths.append(running[index])
			running[index] = running[index] + 1 if bodies[index].mode == ProwlGuard.ATTACK else 0
	var brief = lengths.filter(func(length): return length < 60)
	check(lengths.size() > 8 and brief.size() <= lengths.size() / 8, lengths)


func test_suppression_ends_at_the_games_word():
	await bake()
	var mind = mind_of(guard(0, 0))
	var orders = [
		mind.suppress.bind(0), mind.investigate.bind(at(5, 0)), mind.change_mode.bind(mind.PATROL)
	]
	for order in orders:
		mind.suppress(INF)
		await ticks(2)
		contains(mind.explain(), "pinned down")
		order.call()
		check(not "pinned down" in mind.explain(), mind.explain())


func test_a_hit_from_a_freed_shooter_alerts_and_one_from_a_teammates_gun_does_not():
	await bake()
	var bodies = [guard(0, 0), guard(0, 5)]
	var shooter = player(-20, 0)
	await ticks(2)
	mind_of(bodies[0]).report_hit(bodies[1].get_node("Shape"))
	same(alert_of(bodies[0]).suspicion_level, 0.0)
	shooter.free()
	mind_of(bodies[0]).report_hit(shooter)
	await enters(bodies[0], ProwlGuard.SEARCH, 3.0)


func test_a_suppressed_guard_stays_in_cover_and_then_fights_on():
	block(Rect2(1, 3, 0.5, 3))
	await bake()
	var body = guard(0, 0, RIFLEMAN)
	var enemy = player(8, 0)
	await enters(body, ProwlGuard.ATTACK)
	mind_of(body).suppress(6.0)
	same(mind_of(body).get_mode(), ProwlGuard.CHASE)
	await seconds(3)
	contains(mind_of(body).explain(), "pinned down in cover")
	for tick in 170:
		await ticks()
		check(mind_of(body).is_taking_cover() and not mind_of(body).is_crouching())
		check(not is_line_clear(enemy.position + at(0, 0, 1.6), body.position + at(0, 0, 1.6)))
	same(heard(body, "attack_started").size(), 1)
	await enters(body, ProwlGuard.ATTACK, 8.0)


func test_it_crouches_behind_a_waist_high_crate_and_shoots_over_it():
	variant = "3D"
	new_level()
	block(Rect2(1, -1.2, 0.8, 2.4), 1.0)
	await bake()
	var body = guard(0, 0, RIFLEMAN)
	player(8, 0)
	await until(mind_of(body).is_crouching, 10.0)
	same(mind_of(body).get_mode(), ProwlGuard.CHASE)
	await enters(body, ProwlGuard.ATTACK, 4.0)
	check(not mind_of(body).is_crouching() and gap(body, at(0.5, 0)) < 1.5, body.position)


func test_it_shoots_and_hides_for_the_times_that_are_set():
	block(Rect2(1, -1.2, 0.8, 2.4), 1.0)
	await bake()
	var body = guard(0, 1.8, RIFLEMAN.merged({fire_time = 2, cover_time = 3}))
	player(8, 1)
	var hidden = 0
	for tick in 3600:
		await ticks()
		hidden += int(mind_of(body).is_taking_cover())
	var cycles = heard(body, "attack_started").size()
	near(cycles, 11, 2)
	near(hidden / 60.0 / cycles, 3.0, 0.7)


func test_an_attack_ends_in_the_tick_after_a_wall_comes_between():
	await bake()
	var body = guard(0, 0, RIFLEMAN)
	body.get_node("Eye").min_lost_time = 5
	player(8, 0)
	await enters(body, ProwlGuard.ATTACK)
	block(Rect2(7, -5, 0.2, 10))
	await ticks(3)
	same(heard(body, "attack_ended").size(), 1)


func test_riflemen_in_a_corridor_keep_their_distance_and_only_the_first_shoots():
	for z in [-1.0, 0.8]:
		block(Rect2(-20, z, 40, 0.2))
	await bake(Rect2(-20, -1, 40, 2))
	var team = squad()
	var bodies = range(4).map(
		func(index): return guard(-1.5 * index, 0, RIFLEMAN.merged({squad = team}))
	)
	var enemy = player(8, 0)
	var attacking = 0
	for tick in 1200:
		await ticks()
		for body in bodies:
			check(gap(body, enemy) > 3.5, gap(body, enemy))
			attacking += int(mind_of(body).get_mode() == ProwlGuard.ATTACK)
	check(attacking > 900, attacking)


func test_bad_calls_are_refused():
	await bake()
	var mind = mind_of(guard(0, 0))
	expect_message("report_hit needs an amount of 0 or more")
	mind.report_hit(player(-20, 0), NAN)
	expect_message("report_hit needs an attacker that is")
	mind.report_hit(get_viewport())
	expect_message("suppress needs a time of 0 or more")
	mind.suppress(-1.0)
	expect_message("change_mode needs a mode other than EVADE")
	mind.change_mode(ProwlGuard.EVADE)
	expect_message("change_mode needs a leader")
	mind.change_mode(ProwlGuard.FOLLOW)
	await ticks(30)
	same(mind.get_mode(), ProwlGuard.PATROL)
