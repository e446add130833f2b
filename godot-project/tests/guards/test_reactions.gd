extends "garrison.gd"


class Sentry:
	extends ProwlGuard

	var calls = []
	var time := 0.0

	func _enter_mode(mode):
		calls.append(["enter", mode])

	func _exit_mode(mode):
		calls.append(["exit", mode])

	func _update_mode(mode, delta):
		if mode == ProwlGuard.INVESTIGATE:
			time += delta
			if time > 2:
				change_mode(ProwlGuard.GO_HOME)
		return mode == ProwlGuard.INVESTIGATE


func _shows(intruder, time):
	intruder.position = at(8, 1)
	await seconds(time)
	intruder.position = at(-24, -24)


func test_a_glimpse_earns_a_look_and_a_third_of_the_threshold_a_walk():
	await bake()
	var body = guard(0, 0)
	var intruder = player(-24, -24)
	await _shows(intruder, 0.15)
	near(await enters(body, ProwlGuard.PATROL), 1.5, 0.2, "the look")
	same(heard(body), [ProwlGuard.LOOK, ProwlGuard.PATROL])
	same(heard(body, "remarked"), [ProwlGuard.SAW])
	check(gap(body, at(0, 0)) < 0.05, body.position)
	await _shows(intruder, 0.7)
	await enters(body, ProwlGuard.SEARCH)
	check(gap(body, at(8, 1)) < 1.2, body.position)
	near(await enters(body, ProwlGuard.GO_HOME), 5.0, 0.1, "the brief search")
	same(heard(body, "remarked").back(), ProwlGuard.GAVE_UP)


func test_a_stone_that_falls_just_after_a_glimpse_is_looked_into():
	await bake()
	var body = guard(0, 0)
	await _shows(player(-24, -24), 0.15)
	await seconds(0.4)
	noise(-5, 4, 40)
	await enters(body, ProwlGuard.SEARCH)
	check(gap(body, at(-5, 4)) < 1.2, body.position)


func test_a_guard_follows_a_target_that_a_lift_takes_out_of_sight():
	variant = "3D"
	new_level()
	for height in [-1.0, 2.8]:
		block(Rect2(-14, -6, 12.5, 12), 1.0 if height < 0 else 0.2, height)
	# Without this wall it would see from the landing that the upper floor is empty.
	block(Rect2(-6, -3, 0.3, 6), 2.5, 3.0)
	# The front of the shaft hides the top half of the ride.
	block(Rect2(-1.7, -6, 0.2, 12), 0.7, 2.1)
	var lift = add(load("res://addons/prowl/scenes/lift_3d.tscn").instantiate(), level)
	lift.speed = 1.0
	map = add(PursuitMap.new(), level)
	await until(map.is_ready)
	var body = guard(-12, 0)
	var intruder = player(0.8, 0)
	body.get_node("Eye").detection_range = 20
	intruder.reparent(lift.get_node("Car"))
	await seconds(0.3)
	lift.call_to(1)
	alert_of(body).suspicion_level = 100
	await until(func(): return lift.get_node("Car").position.y > 2.8)
	intruder.reparent(level)
	intruder.position = at(-60, 0, 3)
	await enters(body, ProwlGuard.SEARCH)
	check(body.position.y > 2.0, "it started to search before it had ridden up")
	await until(func(): return body.position.y > 2.9 and body.position.x < -4.0, 8.0)


func test_a_guard_goes_all_the_way_however_far():
	await bake(Rect2(-5, -5, 110, 10))
	var body = guard(0, 0)
	await ticks(3)
	report(body, 100, 0, null, 40)
	await enters(body, ProwlGuard.SEARCH, 75)
	check(gap(body, at(100, 0)) < 1.2, body.position)
	check(not alert_of(body).has_memory(), "the walk did not outlast its memory")


func test_a_stream_of_footsteps_does_not_make_modes_flicker():
	await bake()
	var body = guard(0, 0)
	for step in 100:
		noise(6 * cos(step / 10.0), 6 * sin(step / 10.0), 14)
		await seconds(0.3)
	check(heard(body).size() <= 4, heard(body))
	same(heard(body, "remarked")[0], ProwlGuard.HEARD)
	await enters(body, ProwlGuard.PATROL, 60)


func test_an_attack_lasts_while_the_target_is_in_range_and_in_sight():
	block(Rect2(10, 4, 8, 0.5))
	await bake()
	var body = guard(0, 0)
	var intruder = player(8, 0)
	await enters(body, ProwlGuard.ATTACK)
	same(heard(body, "attack_started"), [intruder])
	same(mind_of(body).get_target(), intruder)
	contains(mind_of(body).explain(), "attacks " + intruder.name)
	await seconds(3)
	check(gap(body, intruder) < 1.6, body.position)
	same(heard(body, "attack_ended"), [])
	intruder.position = at(14, 0)
	await enters(body, ProwlGuard.CHASE, 1)
	await enters(body, ProwlGuard.ATTACK)
	intruder.position = at(-24, 24)
	await enters(body, ProwlGuard.SEARCH)
	same(heard(body, "attack_ended").size(), 2)
	same(heard(body, "remarked").back(), ProwlGuard.LOST)
	near(await enters(body, ProwlGuard.GO_HOME), 20.0, 0.1, "the search")
	check(mind_of(body).is_cautious())


func test_nobody_chases_a_corpse_or_a_freed_target():
	await bake()
	var body = guard(0, 0)
	for is_freed in [true, false]:
		var intruder = player(5, 0)
		await enters(body, ProwlGuard.ATTACK)
		if is_freed:
			intruder.free()
		else:
			part(intruder, "PerceptionTarget").is_evidence = true
		await enters(body, ProwlGuard.PATROL, 60)
		await seconds(3)
		same(mind_of(body).get_mode(), ProwlGuard.PATROL)
	same(heard(body, "attack_ended").size(), 2)


func test_a_knocked_out_guard_calls_nobody_and_is_found_once():
	block(Rect2(-10, 3, 14, 0.5))
	await bake()
	var team = squad({share_delay = 1})
	var alarms = record(team.alarm_raised)
	var victim = guard(0, 0, {squad = team})
	var mates = [guard(-8, 8, {squad = team}), guard(-8, 10, {squad = team})]
	var intruder = player(5, 0)
	await enters(victim, ProwlGuard.CHASE)
	mind_of(victim).knock_out()
	await seconds(3)
	same([alarms, heard(mates[0]), heard(victim).back()], [[], [], ProwlGuard.DOWN])
	same(part(intruder, "PerceptionTarget").get_observers(), [])
	noise(0, -1, 3)
	same(alert_of(victim).suspicion_level, 0.0)
	intruder.free()
	for mate in mates:
		mind_of(mate).route = route([[8, 6], [8, -2], [-6, -2]])
	var finds = func(): return heard(mates[0], "evidence_found") + heard(mates[1], "evidence_found")
	await until(func(): return finds.call(), 40)
	var finder = mates[0] if heard(mates[0], "evidence_found") else mates[1]
	await enters(finder, ProwlGuard.SEARCH)
	check(gap(finder, victim) < 1.6, finder.position)
	check(mates.all(func(mate): return mind_of(mate).is_cautious()))
	await seconds(70)
	same(finds.call(), [victim])
	check(
		ProwlGuard.FOUND_BODY in heard(finder, "remarked") and not ProwlGuard.CHASE in heard(finder)
	)
	mind_of(victim).wake_up()
	check(victim.get_node("Eye").enabled and victim.get_node("Ear").enabled)
	await enters(victim, ProwlGuard.PATROL)


func test_caution_doubles_the_gain_for_a_while():
	await bake()
	var body = guard(0, 0, {caution_time = 30, search_time = 1})
	var intruder = player(-24, -24)
	await ticks(3)
	report(body, 1, 0)
	await enters(body, ProwlGuard.PATROL)
	for rate in [120.0, 60.0]:
		await seconds(3)
		intruder.position = at(8, 0)
		await until(func(): return alert_of(body).suspicion_level > 0)
		await ticks(6)
		near(alert_of(body).suspicion_level, rate * 7 / 60, 0.1, "the level")
		intruder.position = at(-24, -24)
		await seconds(45)


func test_the_game_can_take_control_and_give_it_back():
	await bake()
	var body = guard(0, 0, {route = route([[10, 0], [0, 0]])})
	await seconds(1)
	mind_of(body).take_control()
	var agent = part(body, "PursuitAgent")
	check(not agent.has_goal())
	# At this pace the noise is stale by the time that it has arrived.
	agent.move_speed = 1.5 * metre
	agent.target_position = at(0, 8)
	noise(3, 3)
	await until(agent.is_target_reached)
	await seconds(2)
	mind_of(body).release_control()
	await enters(body, ProwlGuard.PATROL)
	same(heard(body), [ProwlGuard.MANUAL, ProwlGuard.GO_HOME, ProwlGuard.PATROL])
	mind_of(body).take_control()
	report(body, -5, -5)
	await seconds(1)
	mind_of(body).release_control()
	await enters(body, ProwlGuard.CHASE, 0.5)
	mind_of(body).knock_out()
	expect_message("take_control needs wake_up to be called first")
	mind_of(body).take_control()


func test_a_script_replaces_one_mode_and_keeps_the_rest():
	await bake()
	var body = guard(0, 0, {}, Sentry.new())
	await ticks(3)
	noise(8, 0)
	await enters(body, ProwlGuard.INVESTIGATE)
	await enters(body, ProwlGuard.PATROL, 3)
	check(gap(body, at(0, 0)) < 0.05, body.position)
	same(
		heard(body),
		[ProwlGuard.LOOK, ProwlGuard.INVESTIGATE, ProwlGuard.GO_HOME, ProwlGuard.PATROL]
	)
	same(mind_of(body).calls.slice(0, 2), [["exit", ProwlGuard.PATROL], ["enter", ProwlGuard.LOOK]])
	same(mind_of(body).calls.size(), 8)
	player(6, 0)
	await enters(body, ProwlGuard.ATTACK)


func test_handlers_may_free_the_guard_or_change_its_mode():
	await bake()
	var bodies = range(3).map(func(index): return guard(0, index * 2))
	mind_of(bodies[0]).remarked.connect(func(_reason): mind_of(bodies[0]).knock_out())
	mind_of(bodies[1]).mode_changed.connect(func(_mode): bodies[2].free(), CONNECT_ONE_SHOT)
	mind_of(bodies[1]).attack_started.connect(func(_target): level.remove_child(bodies[1]))
	player(5, 1)
	await until(func(): return not bodies[1].is_inside_tree())
	same(heard(bodies[0]), [ProwlGuard.LOOK, ProwlGuard.DOWN])
	bodies[1].free()


func test_a_guard_goes_straight_to_a_spot_that_it_saw_entered():
	await bake()
	var body = guard(0, 0)
	var spot = add(prowl("ProwlHidingSpot"), level, {position = at(9, 2)})
	var found = record(spot.discovered)
	var intruder = player(9, 2)
	await seconds(0.4)
	check(spot.enter(intruder) and not spot.enter(body))
	same(spot.get_occupant(), intruder)
	await seconds(0.5)
	contains(body.get_node("Eye").explain(intruder), "hiding spot")
	await until(func(): return found, 6)
	same([found, heard(body, "hiding_spot_checked")], [[intruder], [spot]])
	same(spot.get_occupant(), null)
	check(not ProwlGuard.SEARCH in heard(body), heard(body))
	await enters(body, ProwlGuard.ATTACK, 2)


func test_a_searcher_checks_the_spots_in_its_area():
	await bake()
	var body = guard(0, 0)
	var spots = [[12, 4], [6, -5], [-24, 24]].map(
		func(place):
			return add(prowl("ProwlHidingSpot"), level, {position = at(place[0], place[1])})
	)
	var intruder = player(-24, 24)
	spots[2].enter(intruder)
	await ticks(3)
	report(body, 8, 0)
	await enters(body, ProwlGuard.GO_HOME, 40)
	var checked = heard(body, "hiding_spot_checked")
	check(checked.size() == 2 and spots[0] in checked and spots[1] in checked, checked)
	spots[2].leave()
	same(spots[2].get_occupant(), null)


func test_a_guard_that_is_down_lies_still_and_takes_no_reports():
	await bake()
	var body = guard(5, 0)
	await seconds(0.5)
	mind_of(body).knock_out()
	var place = body.position
	var mate = guard(0, 0, {route = route([[10, 0], [0, 0]])})
	body.get_node("Shape").disabled = true
	report(body, 3, 3)
	await seconds(40)
	same([body.position, alert_of(body).suspicion_level], [place, 0.0])
	same(heard(mate, "evidence_found"), [body])


func test_a_search_is_calm_and_can_be_ordered():
	await bake()
	var body = guard(0, 0)
	await ticks(3)
	mind_of(body).change_mode(ProwlGuard.SEARCH)
	var tally = {turned = 0.0, fastest = 0.0, walked = 0.0}
	for tick in 1140:
		var before = [heading(body), body.position]
		await ticks()
		var turn = absf(rad_to_deg(heading(body).angle_to(before[0])))
		tally.turned += turn
		tally.fastest = maxf(tally.fastest, turn)
		tally.walked += gap(body, before[1])
	same(mind_of(body).get_mode(), ProwlGuard.SEARCH)
	check(tally.turned < 19 * 75 and tally.fastest < 15 and tally.walked > 24, tally)


func test_a_body_in_a_locker_is_evidence_and_no_chase():
	await bake()
	var body = guard(0, 0)
	var spot = add(prowl("ProwlHidingSpot"), level, {position = at(4, 2)})
	var corpse = guard(4, 2)
	mind_of(corpse).knock_out()
	spot.enter(corpse)
	await ticks(3)
	mind_of(body).change_mode(ProwlGuard.SEARCH)
	await until(func(): return heard(body, "evidence_found"), 20)
	check(not ProwlGuard.CHASE in heard(body), heard(body))
	spot.position = at(90, 0)
	contains(spot.get_setup_warnings(), "no mesh near it")
