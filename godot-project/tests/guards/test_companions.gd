extends "garrison.gd"
## Guards with a leader, and leashes.


func _companion(x, z, leader):
	var body = guard(x, z, {leader = leader})
	body.collision_mask = 3
	return body


func _leader(x, z):
	var body = player(x, z)
	body.collision_mask = 3
	body.rotation = facing(1, 0)
	return body


## Returns how far the leader has got.
func _walk(leader, x, z, time):
	# With physics on its own thread, a new body is in no space until the next tick.
	await ticks()
	var start = leader.position
	leader.rotation = facing(x, z)
	for tick in time * 60:
		leader.velocity = at(x, z)
		leader.move_and_slide()
		await ticks()
	return gap(leader, start)


func test_it_follows_at_its_leaders_pace_and_never_suspects_it():
	await bake(Rect2(-10, -10, 100, 20))
	var leader = _leader(0, 0)
	var body = _companion(-3, 0, leader)
	await enters(body, ProwlGuard.FOLLOW, 0.1)
	for speed in [1.0, 3.0, 6.0]:
		await _walk(leader, speed, 0, 4)
		ProwlServer.make_noise(leader, 20 * metre, &"gunshot")
		for check_count in 4:
			await _walk(leader, speed, 0, 0.5)
			near(flat(body.velocity).length(), speed, 0.2 * speed)
			near(gap(body, leader), 3.0, 1.0)
	await seconds(3)
	same(flat(body.velocity), Vector2.ZERO)
	same(alert_of(body).suspicion_level, 0.0)
	same(heard(body), [ProwlGuard.FOLLOW])


func test_several_spread_out_and_go_in_single_file_where_it_is_narrow():
	for z in [-10.0, 0.8]:
		block(Rect2(25, z, 25, 9.2))
	await bake(Rect2(-10, -10, 70, 20))
	var leader = _leader(0, 0)
	var bodies = range(3).map(func(index): return _companion(-3 - index, 0, leader))
	await _walk(leader, 3, 0, 7)
	var sides = bodies.map(func(body): return flat(body.position).y)
	check(sides.max() > 1.0 and sides.min() < -1.0, sides)
	await _walk(leader, 3, 0, 7)
	for body in bodies:
		check(flat(body.position).x > 30 and gap(body, leader) < 8, body.position)


func test_it_lets_its_leader_turn_back_in_a_dead_end():
	for rect in [Rect2(-12, -0.8, 24, 0.2), Rect2(-12, 0.6, 24, 0.2)]:
		block(rect)
	await bake(Rect2(-12, -0.8, 24, 1.6))
	var leader = _leader(10, 0)
	_companion(8, 0, leader)
	await seconds(1)
	near(await _walk(leader, -4, 0, 4), 16.0, 0.5)


func test_it_steps_out_of_its_leaders_line_of_fire():
	await bake()
	var leader = _leader(0, 0)
	var body = _companion(2.5, 0.1, leader)
	await seconds(2.5)
	check(absf(flat(body.position).y) > 0.9, body.position)


func test_it_fights_a_hostile_team_and_comes_back():
	ProwlServer.set_relation(&"friends", &"bandits", ProwlServer.HOSTILE)
	await bake()
	var leader = _leader(2, 2)
	var body = _companion(0, 0, leader)
	part(body, "PerceptionTarget").team = &"friends"
	var bandit = add(character(at(8, 0), "Bandit"), level)
	part(bandit, "PerceptionTarget").team = &"bandits"
	await enters(body, ProwlGuard.ATTACK)
	same(mind_of(body).get_target(), bandit)
	bandit.free()
	await enters(body, ProwlGuard.FOLLOW, 3.0)
	await until(func(): return gap(body, leader) < 4.0)


func test_it_stays_where_it_is_dismissed_and_a_load_brings_its_leader_back():
	await bake()
	var leader = _leader(0, 0)
	var body = _companion(-3, 0, leader)
	await _walk(leader, 3, 0, 4)
	var saved = ProwlServer.save_state(level)
	mind_of(body).leader = null
	var place = body.position
	await _walk(leader, 3, 0, 3)
	same(mind_of(body).get_mode(), ProwlGuard.PATROL)
	check(gap(body, place) < 1.0, body.position)
	same(ProwlServer.load_state(level, saved), OK)
	await until(func(): return gap(body, leader) < 4.0)


func test_a_leash_ends_a_chase_and_the_guard_does_not_run_to_and_fro():
	await bake()
	var body = guard(-10, 0, {leash_distance = 6 * metre})
	body.get_node("Eye").detection_range = 30 * metre
	body.get_node("Eye").fov_angle = 360
	var enemy = player(5, 0)
	await enters(body, ProwlGuard.GO_HOME, 8.0)
	check(gap(body, at(-10, 0)) < 7.0, body.position)
	await seconds(15)
	same(heard(body).count(ProwlGuard.CHASE), 1)
	contains(mind_of(body).explain(), "beyond its leash")
	enemy.position = at(-6, 0)
	await enters(body, ProwlGuard.ATTACK, 4.0)


func test_a_plain_follower_backs_out_of_a_corridor_for_its_target():
	for rect in [Rect2(-5, -2, 10, 1.3), Rect2(-5, 0.7, 10, 1.3)]:
		block(rect)
	await bake()
	var leader = _leader(2, 0)
	add(prowl("PursuitObstacle"), leader, {radius = 0.3 * metre})
	var body = add(character(at(-2, 0), "Follower"), level)
	add(
		prowl("PursuitAgent"),
		body,
		{target = leader, stop_distance = 2 * metre, idle_physics = true}
	)
	await seconds(1.5)
	check(await _walk(leader, -2, 0, 5) > 8.0, leader.position)


func test_it_trusts_a_leader_that_has_left_it_until_that_is_on_a_hostile_team():
	await bake()
	var leader = _leader(3, 0)
	var body = ready_guard(0, 0, {leader = leader, team = "rebels"})
	var dog = ready_guard(-2, 0, {leader = body, team = "rebels"})
	await seconds(1)
	body.leader = null
	same(ProwlServer.load_state(level, ProwlServer.save_state(level)), OK)
	await seconds(5)
	for one in [body, dog]:
		same(alert_of(one).suspicion_level, 0.0)
	part(leader, "PerceptionTarget").team = "traitors"
	ProwlServer.set_relation("rebels", "traitors", ProwlServer.HOSTILE)
	leader.position = body.position + at(heading(body).x, heading(body).y) * 3
	await enters(body, ProwlGuard.ATTACK, 8.0)
	ProwlServer.set_relation("rebels", "traitors", ProwlServer.NEUTRAL)


func test_it_defends_its_leader_from_behind_and_fights_on_after_a_load_into_a_new_scene():
	ProwlServer.set_relation("rebels", "guards", ProwlServer.HOSTILE)
	var saved = ""
	for round in 2:
		new_level()
		await bake()
		var leader = _leader(0, 0)
		var ally = {leader = null if saved else leader, team = "rebels", role = ProwlGuard.RANGED}
		var body = ready_guard(1, 2, ally)
		var enemy = ready_guard(-7, 0, {role = ProwlGuard.RANGED})
		if saved:
			body.rotation = facing(-1, -0.5)
			same(ProwlServer.load_state(level, saved), OK)
			await ticks(3)
			same(mind_of(body).get_target(), enemy)
		else:
			await enters(body, ProwlGuard.ATTACK, 6.0)
			await seconds(2.5)
			saved = ProwlServer.save_state(level)
	ProwlServer.set_relation("rebels", "guards", ProwlServer.NEUTRAL)


func test_a_leashed_guard_hides_from_a_shooter_that_it_may_not_go_for():
	block(Rect2(-6, 2, 0.5, 3))
	await bake()
	var body = guard(-10, 0, {leash_distance = 6 * metre})
	var sniper = player(20, 0)
	for hit in 8:
		mind_of(body).report_hit(sniper)
		await seconds(1.5)
	check(not is_line_clear(sniper.position + at(0, 0, 1.6), body.position + at(0, 0, 1.6)))
	await until(func(): return gap(body, at(-10, 0)) < 1.5, 25.0)
