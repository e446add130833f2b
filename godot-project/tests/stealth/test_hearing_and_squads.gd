extends "../support/stage.gd"


func variants():
	return ["3D", "2D"]


func _known(alert):
	return alert.get_last_known_position() if is_3d else alert.get_last_known_position_2d()


func _member(right, ahead, properties = {}):
	var body = guard(properties).get_parent()
	body.position = at(right, ahead)
	add(
		AlertSystem.new(),
		body,
		{name = "Alert", detectors = [body.get_node("Eye")], alert_hold_time = 2}
	)
	add(prowl("FlankTactic"), body, {name = "Flank", stop_distance = 2 * metre})
	return body


func _ear():
	var ear = add(prowl("HearingDetector"), character(0, 0), {position = at(0, 0, 1), team = "red"})
	ear.set_meta("heard", [])
	ear.noise_heard.connect(
		func(_at, loudness, _who, _tag): ear.get_meta("heard").append(snappedf(loudness, 0.01))
	)
	return ear


func test_walls_teams_and_suspicion():
	var ear = _ear()
	var alert = add(AlertSystem.new(), self, {detectors = [ear]})
	ProwlServer.make_noise_at(ear, at(0, 4, 1), 20 * metre)
	near(alert.suspicion_level, 32.0, 1e-3)
	same(_known(alert), at(0, 4, 1))
	for ahead in [1.5, 2.5, 3.5]:
		wall(0, ahead)
		await ticks(2)
		ProwlServer.make_noise_at(ear, at(0, 4, 1), 20 * metre, &"stone")
	ProwlServer.make_noise(ear.get_parent(), 20 * metre)
	var comrade = character(5, 0)
	add(PerceptionTarget.new(), comrade, {team = "red"})
	ProwlServer.make_noise(comrade, 20 * metre)
	ear.get_parent().position = at(0, 100)
	ear.sensitivity = 2
	await ticks(2)
	ProwlServer.make_noise_at(ear, at(0, 110, 1), 10 * metre)
	same(ear.get_meta("heard").map(func(value): return roundi(value * 100)), [80, 60, 20, 50])


func test_sound_goes_through_a_doorway():
	var ear = _ear()
	ear.wall_damping = 0
	ground()
	wall(-50, 3, 106)
	await ticks(2)
	ProwlServer.make_noise_at(ear, at(0, 6, 1), 20 * metre)
	same(ear.get_meta("heard"), [])
	if is_3d:
		var map = add(PursuitMap.new())
		await map.baked
		ProwlServer.make_noise_at(ear, at(0, 6, 1), 20)
		# Round a corner 3.45 m to the side: 2 × √(3.45² + 2.5²) + 1 = 9.5 m.
		near(ear.get_meta("heard")[0], 1 - 9.5 / 20, 0.02)


func test_memory_holds_only_what_was_sensed():
	var alert = _member(0, 0).get_node("Alert")
	alert.memory_time = 3
	var forgotten = record(alert.target_forgotten)
	var target = player(0, 8)
	for tick in 30:
		target.position += at(2, 0) / 60
		await ticks()
	target.position = at(0, -9)
	await seconds(1)
	near(_known(alert), at(1, 8), 1e-3 * metre)
	near(
		alert.get_predicted_position() if is_3d else alert.get_predicted_position_2d(),
		at(3, 8),
		0.05 * metre
	)
	same(alert.get_last_known_target(), target)
	await seconds(2.1)
	same([alert.has_memory(), _known(alert), forgotten.size()], [false, nowhere, 1])


func test_an_alarm_is_shared_within_the_radius_and_dies_down():
	var members = [0, 5, 9, 40].map(func(right): return _member(right, 0))
	add(AlertSquad.new(), self, {members = members, share_radius = 10 * metre})
	var alerts = members.map(func(member): return member.get_node("Alert"))
	var states = func(): return alerts.map(func(alert): return alert.current_state)
	alerts[0].call("report" if is_3d else "report_2d", at(1, 2))
	await seconds(0.45)
	same(states.call(), [2, 0, 0, 0])
	await seconds(0.1)
	same([states.call(), _known(alerts[2])], [[2, 2, 2, 0], at(1, 2)])
	await until(func(): return states.call() == [0, 0, 0, 0], 9.5)


func test_four_flankers_arrive_spread_out():
	ground()
	var members = [-1.5, 0.5, -0.5, 1.5].map(func(right): return _member(right, 0))
	var target = character(0, 15)
	add(AlertSquad.new(), self, {members = members}).assign_flanks(target)
	await until(
		func():
			return members.all(func(member): return member.get_node("Flank").is_target_reached())
	)
	for a in 4:
		for b in a:
			var angle = (members[a].position - target.position).angle_to(
				members[b].position - target.position
			)
			check(absf(rad_to_deg(angle)) >= 60, rad_to_deg(angle))


func test_search_points_are_hidden_apart_and_within_reach():
	var members = [-1, 1].map(func(right): return _member(right, 0))
	var squad = add(AlertSquad.new(), self, {members = members})
	wall(0, 7, 8)
	members[0].get_node("Alert").call("report" if is_3d else "report_2d", at(0, 10))
	await seconds(3)
	var points = []
	for member in members + members:
		var point = squad.get_search_point(member) if is_3d else squad.get_search_point_2d(member)
		check(point.distance_to(at(0, 10)) <= (9 if is_3d else 288) and not point in points, point)
		check(
			not members.any(
				func(one): return one.get_node("Eye").can_see_point(point + at(0, 0, 1))
			)
		)
		points.append(point)
