extends "garrison.gd"
## Roaming, orders to look somewhere, and things that are out of place.


func test_it_roams_within_its_radius_and_is_saved():
	await build(Warren.new(1, Vector2i(5, 4)))
	var body = guard(1.2, 1.2, {roam_radius = 15 * metre})
	var furthest = 0.0
	for second in 60:
		await seconds(1)
		furthest = maxf(furthest, map.find_path(at(1.2, 1.2), body.position).length / metre)
		var saved = ProwlServer.save_state(level)
		same(ProwlServer.load_state(level, saved), OK)
		check(minds_in(ProwlServer.save_state(level)) == minds_in(saved), "it saves something else")
	check(furthest > 8 and furthest < 16.5, furthest)
	contains(mind_of(body).explain(), "It roams")
	same(heard(body), [])


func test_it_searches_where_it_is_sent_with_no_alarm():
	await bake()
	var team = squad()
	var body = guard(0, 0, {squad = team})
	var other = guard(0, 5, {squad = team})
	mind_of(body).investigate(at(-10, 0), 3.0)
	contains(mind_of(body).explain(), "was sent to look")
	await enters(body, ProwlGuard.SEARCH)
	check(gap(body, at(-10, 0)) < 1.2, body.position)
	near(await enters(body, ProwlGuard.GO_HOME), 3.0, 0.1)
	mind_of(body).investigate(at(-10, 0))
	await enters(body, ProwlGuard.SEARCH)
	near(await enters(body, ProwlGuard.GO_HOME), 20.0, 0.1)
	check(heard(other).is_empty() and not mind_of(body).is_cautious())
	expect_message("investigate needs a position that is a finite vector")
	mind_of(body).investigate(Vector4.ZERO)


func test_it_opens_a_hiding_spot_by_its_chance():
	await bake(Rect2(-4, -4, 8, 8))
	var body = guard(0, 0)
	var spots = [0.0, 0.5, 1.0].map(
		func(chance):
			return add(
				prowl("ProwlHidingSpot"),
				level,
				{position = at(4 * chance - 2, 2), check_chance = chance}
			)
	)
	var counts = [0, 0, 0]
	for search in 12:
		heard(body, "hiding_spot_checked").clear()
		mind_of(body).investigate(at(0, 0), 8.0)
		await enters(body, ProwlGuard.PATROL)
		# A search outlasts its searcher for a while.
		await seconds(11)
		for index in 3:
			counts[index] += int(spots[index] in heard(body, "hiding_spot_checked"))
	check(counts[0] == 0 and counts[1] in range(2, 11) and counts[2] == 12, counts)


func _evidence(x, z, severity):
	var lamp = add(make("Node"), level, {name = "Lamp", position = at(x, z, 1.0)})
	add(PerceptionTarget.new(), lamp, {is_evidence = true, evidence_severity = severity})
	return lamp


func test_slight_evidence_gets_a_walk_and_a_remark_and_the_squad_stays_calm():
	await bake()
	var body = guard(0, 0, {squad = squad()})
	var lamp = _evidence(7, 0, 0.2)
	await until(func(): return heard(body, "evidence_reached") == [lamp], 10.0)
	check(gap(body, lamp) < 2.0, body.position)
	await enters(body, ProwlGuard.PATROL)
	same(
		heard(body),
		[ProwlGuard.LOOK, ProwlGuard.INVESTIGATE, ProwlGuard.GO_HOME, ProwlGuard.PATROL]
	)
	same(heard(body, "remarked"), [ProwlGuard.ODD])
	check(not mind_of(body).is_cautious())


func test_a_guard_that_is_drawn_away_notices_an_oddity_again():
	await bake()
	var body = guard(0, 0)
	var lamp = _evidence(10, 0, 0.2)
	await enters(body, ProwlGuard.INVESTIGATE)
	mind_of(body).investigate(at(-3, 0), 1.0)
	await until(func(): return heard(body, "evidence_reached") == [lamp], 25.0)


func test_severity_scales_the_search():
	await bake()
	var body = guard(0, 0, {search_time = 4})
	var corpse = _evidence(7, 0, 1.5)
	await enters(body, ProwlGuard.SEARCH)
	same(heard(body, "evidence_reached"), [corpse])
	near(await enters(body, ProwlGuard.GO_HOME), 6.0, 0.1)
	check(mind_of(body).is_cautious())


func _door():
	var half = 0.7 if is_3d else 0.75
	block(Rect2(7.85, -25, 0.3, 25 - half))
	block(Rect2(7.85, half, 0.3, 25 - half))
	var door = (
		load("res://addons/prowl/scenes/door_%s.tscn" % ("3d" if is_3d else "2d")).instantiate()
	)
	add(door, level, {position = at(8, 0), should_be_shut = true, close_behind = false})
	door.rotation = Vector3(0, PI / 2, 0) if is_3d else PI / 2
	await bake()
	return door


func test_it_shuts_a_door_each_time_that_a_stranger_leaves_it_open():
	var door = await _door()
	var body = guard(0, 0)
	for time in 2:
		door.open = true
		await until(func(): return not door.open, 12.0)
		check(gap(body, door) < 2.5, body.position)
		await enters(body, ProwlGuard.PATROL)
		await seconds(1)
	same(heard(body, "remarked"), [ProwlGuard.ODD, ProwlGuard.ODD])
	same(heard(body, "evidence_reached"), [door, door])


func test_it_leaves_a_door_that_a_teammate_has_opened():
	var door = await _door()
	var body = guard(0, 0)
	var mate = guard(4, 3, {route = route([[14, 3]])})
	await until(func(): return flat(mate.position).x > 12, 15.0)
	same(ProwlServer.load_state(level, ProwlServer.save_state(level)), OK)
	await seconds(3)
	check(door.open and heard(body).is_empty() and heard(mate).is_empty(), heard(body))
