extends "garrison.gd"


func _exit_tree():
	ProwlServer.set_relation("red", "blue", ProwlServer.NEUTRAL)


func _attackers(bodies):
	return bodies.filter(func(body): return mind_of(body).get_mode() == ProwlGuard.ATTACK)


func _enlist(body, team):
	for node in [part(body, "PerceptionTarget"), body.get_node("Eye"), body.get_node("Ear")]:
		node.team = team
	return body


func test_only_so_many_attack_and_the_others_hold_in_a_ring():
	await bake()
	var team = squad({max_attackers = 2})
	var signals = [record(team.alarm_raised), record(team.all_clear)]
	var bodies = range(6).map(func(index): return guard(0, index * 1.5 - 4, {squad = team}))
	var intruder = player(9, 0)
	var most = 0
	for tick in 900:
		await ticks()
		most = maxi(most, _attackers(bodies).size())
	same([most, _attackers(bodies).size()], [2, 2], "the attackers")
	for body in bodies:
		if not body in _attackers(bodies):
			near(gap(body, intruder), 4.0, 1.0, "its distance")
			contains(mind_of(body).explain(), "waits for its turn")
	mind_of(_attackers(bodies)[0]).knock_out()
	await until(func(): return _attackers(bodies).size() == 2, 4)
	same([signals[0].size(), signals[1]], [1, []])
	intruder.free()
	await until(func(): return signals[1], 60)
	await seconds(5)
	same([signals[0].size(), signals[1].size()], [1, 1])


func test_a_ranged_guard_keeps_its_distance_and_ducks_behind_cover():
	block(Rect2(2, 1, 0.6, 3))
	block(Rect2(2, -5, 0.6, 3))
	await bake()
	var settings = {role = ProwlGuard.RANGED, attack_range = 10 * metre, squad = squad()}
	var bodies = [guard(0, 0, settings), guard(-1, -1, settings)]
	var intruder = player(9, -0.5)
	var tally = {hidden = 0, firing = 0, nearest = INF}
	await enters(bodies[0], ProwlGuard.ATTACK)
	for tick in 1800:
		await ticks()
		var is_seen = intruder in bodies[0].get_node("Eye").get_visible_targets()
		tally.hidden += int(mind_of(bodies[0]).is_taking_cover() and not is_seen)
		tally.firing += int(mind_of(bodies[0]).get_mode() == ProwlGuard.ATTACK)
		tally.nearest = minf(tally.nearest, gap(bodies[0], intruder))
	check(tally.hidden > 200 and tally.firing > 900 and tally.nearest > 4, tally)
	check(not ProwlGuard.SEARCH in heard(bodies[0]), heard(bodies[0]))
	intruder.position = bodies[0].position + (intruder.position - bodies[0].position) / 5
	await until(func(): return gap(bodies[0], intruder) > 3.9, 6)


func test_a_ranged_guard_does_not_run_past_a_target_that_gets_in_its_way():
	block(Rect2(9, 11, 4, 0.6))
	await bake()
	var body = guard(0, 0, {role = ProwlGuard.RANGED, attack_range = 20 * metre})
	body.get_node("Eye").fov_angle = 360
	body.get_node("Eye").detection_range = 20 * metre
	var intruder = player(16, 2)
	await enters(body, ProwlGuard.ATTACK)
	await seconds(0.3)
	var goal = part(body, "PursuitAgent").target_position
	check(gap(body, goal) > 10, "it is not bound for the cover, but for %s" % goal)
	intruder.position = body.position.lerp(goal, 0.5) + at(0.6, -0.6)
	var nearest = INF
	for tick in 180:
		await ticks()
		nearest = minf(nearest, gap(body, intruder))
	check(nearest > 3, nearest)


func test_a_civilian_flees_and_tells_a_guard():
	block(Rect2(-8, -25, 0.5, 30))
	await bake()
	var civilian = guard(0, 0, {role = ProwlGuard.CIVILIAN})
	var officer = guard(-14, -6)
	var intruder = player(8, 0)
	await enters(civilian, ProwlGuard.FLEE)
	await enters(officer, ProwlGuard.CHASE)
	check(gap(civilian, officer) < 3, civilian.position)
	await enters(officer, ProwlGuard.ATTACK)
	check(gap(civilian, intruder) > 14, civilian.position)
	intruder.free()
	await enters(civilian, ProwlGuard.PATROL, 60)
	same(heard(civilian), [ProwlGuard.LOOK, ProwlGuard.FLEE, ProwlGuard.GO_HOME, ProwlGuard.PATROL])


func test_two_hostile_squads_meet_and_fight_to_a_finish():
	await build(Warren.new(3, Vector2i(4, 3)))
	var places = map.get_reachable_points(at(1, 1), 200 * metre, 2 * metre)
	var ends = [flat(places[0]), flat(places[-1])]
	var sides = {}
	var health = {}
	for side in 2:
		var team = ["red", "blue"][side]
		var stops = route([[ends[1 - side].x, ends[1 - side].y], [ends[side].x, ends[side].y]])
		var settings = {squad = squad(), route = stops}
		for index in 4:
			var place = flat(places[-1 - index if side else index])
			var role = {role = ProwlGuard.RANGED if index == 3 else ProwlGuard.MELEE}
			var body = _enlist(guard(place.x, place.y, settings.merged(role)), team)
			sides.get_or_add(team, []).append(body)
			health[body] = 4.0 + index + side / 2.0
	ProwlServer.set_relation("red", "blue", ProwlServer.HOSTILE)
	var is_beaten = func(team): return sides[team].all(func(body): return health[body] <= 0)
	for tick in 18000:
		await ticks()
		for body in _attackers(health.keys()):
			var victim = mind_of(body).get_target()
			if not victim:
				continue
			check(not (victim in sides.red and body in sides.red), "friendly fire")
			health[victim] -= 1.0 / 60
			if health[victim] <= 0:
				mind_of(victim).knock_out()
		if sides.keys().any(is_beaten):
			break
	check(sides.keys().any(is_beaten), health.values())
	await seconds(120)
	for body in health:
		same(mind_of(body).get_mode(), ProwlGuard.PATROL if health[body] > 0 else ProwlGuard.DOWN)


func test_allies_are_overlooked_and_neutral_teams_need_a_group():
	await bake()
	var red = _enlist(guard(0, 0), "red")
	var blue = _enlist(guard(6, 0), "blue")
	await seconds(1)
	same(heard(red), [])
	blue.add_to_group("player")
	ProwlServer.set_relation("blue", "red", ProwlServer.ALLY)
	same(ProwlServer.get_relation("red", "blue"), ProwlServer.ALLY)
	ProwlServer.make_noise(blue, 20 * metre)
	await seconds(1)
	same(heard(red), [])
	ProwlServer.set_relation("blue", "red", ProwlServer.NEUTRAL)
	await enters(red, ProwlGuard.LOOK, 0.5)
	if is_3d:
		expect_message("set_relation needs the names of two different teams")
	ProwlServer.set_relation("red", "red", ProwlServer.HOSTILE)


func test_attackers_take_turns():
	await bake()
	var team = squad({max_attackers = 2})
	var bodies = range(5).map(func(index): return guard(0, index * 1.5 - 3, {squad = team}))
	player(9, 0)
	var counts = {}
	for tick in 3000:
		await ticks()
		counts[_attackers(bodies).size()] = counts.get(_attackers(bodies).size(), 0) + 1
	check(counts.keys().max() == 2 and counts[2] > 1500, counts)
	check(bodies.filter(func(body): return heard(body, "attack_started")).size() >= 4)


func test_a_bystander_is_not_attacked_for_what_another_did():
	await bake()
	var body = guard(0, 0)
	alert_of(body).per_target = true
	var thief = player(5, 0)
	var bystander = player(-24, 24)
	part(bystander, "PerceptionTarget").suspicion_scale = 0.05
	await enters(body, ProwlGuard.ATTACK)
	bystander.position = thief.position
	thief.position = at(-24, -24)
	await seconds(10)
	same(heard(body, "attack_started"), [thief])
	check(ProwlGuard.SEARCH in heard(body), heard(body))


func test_noises_raise_the_alarm_after_a_harmless_glimpse():
	await bake()
	var body = guard(0, 0)
	alert_of(body).per_target = true
	var passer = player(8, 0)
	await seconds(0.2)
	passer.position = at(-24, -24)
	await seconds(0.5)
	for repeat in 3:
		noise(-3, 3, 100)
	await enters(body, ProwlGuard.CHASE, 0.1)


func test_a_guard_that_is_switched_off_ends_its_attack_and_stops():
	await bake()
	var body = guard(0, 0, {pauses_with_parent = true})
	var intruder = player(5, 0)
	var switches = [
		func(is_on): mind_of(body).enabled = is_on,
		func(is_on): body.set_physics_process(is_on),
		func(is_on):
			mind_of(body).process_mode = PROCESS_MODE_INHERIT if is_on else PROCESS_MODE_DISABLED
	]
	body.set_physics_process(true)
	for index in 3:
		await enters(body, ProwlGuard.ATTACK)
		switches[index].call(false)
		await ticks(2)
		var place = body.position
		intruder.position += at(4, 0)
		await seconds(1)
		same(heard(body, "attack_ended").size(), index + 1)
		check(gap(body, place) < 0.01, body.position)
		switches[index].call(true)


func test_a_guard_goes_up_to_a_crate_to_strike_and_searches_round_it():
	block(Rect2(6, -1.5, 3, 3), 1.0).collision_layer = 4
	await bake()
	var body = guard(0, 0)
	var intruder = player(6.3, 0)
	intruder.position += at(0, 0, 1)
	await enters(body, ProwlGuard.ATTACK, 8)
	intruder.free()
	await enters(body, ProwlGuard.PATROL)
	report(body, 7.5, 0)
	await enters(body, ProwlGuard.SEARCH)
	var start = body.position
	await until(func(): return gap(body, start) > 6, 10)
