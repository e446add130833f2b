extends "../support/views.gd"
## What guards say and what they know, as nodes leave the tree and come back.


func _fight():
	new_level()
	player(3)
	var body = guard(0)
	await start()
	await enters(body, ProwlGuard.ATTACK)
	await seconds(1)
	return body


func _knowledge(body):
	var alert = part(body, "AlertSystem")
	var mind = part(body, "ProwlGuard")
	return [mind.get_mode(), mind.get_target(), alert.suspicion_level, alert.has_memory()]


## Each emission frees a child of the level, which the engine locks while any child leaves.
func _free_a_sibling_on(source):
	var heard = record(source)
	var siblings = range(4).map(func(_index): return add(make("Node"), level))
	source.connect(func(_argument = null): siblings.pop_back().free())
	return heard


func test_handlers_may_free_siblings_of_a_guard_that_is_freed():
	var body = await _fight()
	var mind = part(body, "ProwlGuard")
	var count = level.get_child_count()
	var modes = record(mind.mode_changed)
	var sources = [mind.attack_ended, part(body, "FovDetector").target_lost]
	sources.append(part(body, "PursuitAgent").status_changed)
	var heard = sources.map(_free_a_sibling_on)
	var whole = []
	var parts = body.get_child_count()
	mind.attack_ended.connect(func(): whole.append(body.get_child_count() == parts))
	var player_node = level.get_node("Player")
	body.free()
	same(heard, [[true], [player_node], [PursuitAgent.IDLE]])
	same([modes, whole], [[], [true]])
	same(level.get_child_count(), count - 1 + 3 * 3)


func test_a_handler_may_free_a_sibling_of_a_target_that_is_freed():
	var body = await _fight()
	var eye = part(body, "FovDetector")
	var names = []
	eye.target_lost.connect(func(target): names.append(target.name))
	_free_a_sibling_on(eye.target_lost)
	var count = level.get_child_count()
	level.get_node("Player").free()
	same([names, level.get_child_count()], [[&"Player"], count - 2])


func test_a_handler_may_free_a_sibling_when_the_level_is_disabled():
	var body = await _fight()
	var heard = _free_a_sibling_on(part(body, "ProwlGuard").attack_ended)
	var count = level.get_child_count()
	level.process_mode = PROCESS_MODE_DISABLED
	await ticks(2)
	same([heard, level.get_child_count()], [[true], count - 1])


func test_a_fight_goes_on_after_the_level_or_a_body_has_been_out_of_the_tree():
	var body = await _fight()
	var mind = part(body, "ProwlGuard")
	var known = _knowledge(body)
	var changes = [record(mind.mode_changed), record(part(body, "AlertSystem").state_changed)]
	var attacks = [record(mind.attack_started), record(mind.attack_ended)]
	remove_child(level)
	same([_knowledge(body), attacks[1].size()], [known, 1])
	await ticks(5)
	add_child(level)
	await seconds(1)
	var holder = add(make("Node"), level)
	for moved in [body, level.get_node("Player")]:
		moved.reparent(holder)
		await seconds(1)
		same(_knowledge(body), known)
	same(changes, [[], []])
	same(attacks.map(func(heard): return heard.size()), [2, 2])


func test_a_guard_from_a_pool_does_not_see_what_it_saw_before():
	var body = await _fight()
	var found = record(part(body, "FovDetector").target_detected)
	var attacks = record(part(body, "ProwlGuard").attack_started)
	level.remove_child(body)
	body.position = at(-19)
	level.add_child(body)
	await ticks(10)
	same([found, attacks], [[], []])


func test_a_body_that_is_carried_off_is_not_found_again():
	new_level()
	var victim = guard(4)
	var finder = guard(0)
	var trace = add(make("Node"), level, {position = at(2, 1)})
	add(PerceptionTarget.new(), trace, {is_evidence = true})
	await start()
	part(victim, "ProwlGuard").knock_out()
	var finds = record(part(finder, "ProwlGuard").evidence_found)
	await until(func(): return finds.size() == 2, 30)
	var holder = add(make("Node"), level)
	victim.reparent(holder)
	trace.reparent(holder)
	remove_child(level)
	add_child(level)
	await enters(finder, ProwlGuard.PATROL, 60)
	await seconds(3)
	same(finds.size(), 2)
	same(part(victim, "FovDetector").explain(finder), "the detector's guard is down")


func test_hiding_lasts_while_the_level_is_out_of_the_tree():
	new_level()
	var hider = player(3)
	var spot = add(prowl("ProwlHidingSpot"), level, {position = at(3)})
	var eye = part(guard(0, {process_mode = PROCESS_MODE_DISABLED}), "FovDetector")
	await start()
	spot.enter(hider)
	remove_child(level)
	same(spot.get_occupant(), hider)
	add_child(level)
	same([spot.get_occupant(), eye.explain(hider)], [hider, "the target is in a hiding spot"])
	spot.free()
	await ticks(2)
	check(eye.get_visibility(hider) > 0, eye.explain(hider))


func test_an_arrival_and_a_failure_are_not_repeated():
	new_level()
	var agents = [walker(-5, "Near"), walker(5, "Far")]
	await start()
	agents[0].target_position = at(-8)
	agents[1].target_position = at(60)
	var heard = [record(agents[0].target_reached), record(agents[1].target_unreachable)]
	await seconds(8)
	remove_child(level)
	add_child(level)
	await seconds(3)
	same(heard, [[true], [true]])


func test_a_mind_that_is_freed_lets_go_of_its_character():
	new_level()
	var body = guard(0, {route = [at(-15), at(15)]})
	await start()
	await seconds(1)
	var agent = part(body, "PursuitAgent")
	check(agent.has_goal())
	part(body, "ProwlGuard").free()
	check(not agent.has_goal())


func test_a_squad_drops_the_members_that_were_freed():
	new_level()
	var squad = add(AlertSquad.new(), level)
	var kept = guard(0, {squad = squad})
	await start()
	for wave in 10:
		guard(5, {squad = squad})
		squad.members.append(guard(8))
	for member in squad.members:
		if member != kept:
			member.free()
	await ticks(40)
	same(squad.members, [kept])


func test_a_copy_of_a_guard_has_none_of_its_passing_state():
	new_level()
	var body = guard(0, {route = [at(-15), at(15)]})
	var agent = part(body, "PursuitAgent")
	var own_speed = agent.move_speed
	await start()
	await seconds(1)
	part(body, "AlertSystem").add_suspicion(30)
	var walking = body.duplicate()
	same(part(walking, "AlertSystem").suspicion_level, 0.0)
	part(body, "ProwlGuard").knock_out()
	var packed = PackedScene.new()
	packed.pack(body)
	for copy in [walking, body.duplicate(), packed.instantiate()]:
		var legs = part(copy, "PursuitAgent")
		check(part(copy, "FovDetector").enabled and part(copy, "HearingDetector").enabled)
		same([legs.move_speed, legs.has_goal()], [own_speed, false])
		check(not legs.home_position.is_finite(), legs.home_position)
		copy.free()
	agent.home_position = at(7)
	var posted = body.duplicate()
	same(part(posted, "PursuitAgent").home_position, at(7))
	posted.free()


func test_what_was_last_seen_moves_with_the_level():
	new_level()
	var intruder = player(5)
	var body = guard(0)
	await start()
	await enters(body, ProwlGuard.LOOK)
	intruder.position = at(-19)
	await seconds(0.5)
	var alert = part(body, "AlertSystem")
	var eye = part(body, "FovDetector")
	var before = [last_known(alert), eye.get_last_seen_position(intruder)]
	var home = part(body, "PursuitAgent").home_position
	level.position += at(500)
	await ticks(3)
	near(last_known(alert), before[0] + at(500), 0.01 * metre)
	near(eye.get_last_seen_position(intruder), before[1] + at(500), 0.01 * metre)
	near(part(body, "PursuitAgent").home_position, home + at(500), 0.01 * metre)


func test_a_guard_that_goes_down_drops_the_games_goal_too():
	new_level()
	var body = guard(0)
	await start()
	part(body, "ProwlGuard").take_control()
	part(body, "PursuitAgent").target_position = at(15)
	await seconds(1)
	part(body, "ProwlGuard").knock_out()
	var place = along(body)
	await seconds(1)
	near(along(body), place, 0.01)
