extends "../support/stage.gd"


func variants():
	return ["3D", "2D"]


func tests_only_in_3d():
	return ["over_the_void"]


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


func test_a_call_dies_with_a_caller_that_is_freed_reset_or_disabled():
	for ending in ["none", "free", "reset", "disable"]:
		var members = [0, 5].map(func(right): return _member(right, 0))
		add(AlertSquad.new(), self, {members = members})
		members[0].get_node("Alert").add_suspicion(INF)
		await seconds(0.2)
		match ending:
			"free":
				members[0].queue_free()
			"reset":
				members[0].get_node("Alert").reset()
			"disable":
				members[0].process_mode = PROCESS_MODE_DISABLED
		await seconds(1)
		same(members[1].get_node("Alert").suspicion_level > 0, ending == "none", ending)


func test_a_disabled_guard_is_no_observer_but_a_paused_one_is():
	var eye = guard()
	var target = add(PerceptionTarget.new(), player(0, 5))
	await ticks(3)
	get_tree().paused = true
	same(target.get_observers(), [eye])
	get_tree().paused = false
	eye.get_parent().process_mode = PROCESS_MODE_DISABLED
	same(target.get_observers(), [])


func test_characters_are_no_walls_and_touching_colliders_are_one():
	var ear = _ear()
	var shout = func():
		await ticks(2)
		ProwlServer.make_noise_at(ear, at(0, 8, 1), 40 * metre)
	for ahead in [1, 2, 6]:
		character(0, ahead)
	await shout.call()
	for ahead in [3.0, 3.4, 3.8, 4.1]:
		wall(0, ahead)
	await shout.call()
	wall(0, 4.8)
	await shout.call()
	same(ear.get_meta("heard").map(func(value): return roundi(value * 100)), [80, 60, 20])


func test_noises_that_answer_each_other_are_capped():
	var heard = [0]
	for index in 4:
		var body = character(index, 0)
		var shout = func(_at, _loudness, _source, _tag):
			heard[0] += 1
			ProwlServer.make_noise(body, 15 * metre)
		add(prowl("HearingDetector"), body).noise_heard.connect(shout)
	expect_message("its noise was dropped, because handlers of noise_heard made more than 256")
	await ticks(2)
	for tick in 12:
		heard[0] = 0
		ProwlServer.make_noise_at(get_child(0), at(0, 1), 15 * metre)
		await ticks()
	same(heard[0], 4 + 256 * 3)
	for body in get_children():
		body.free()


func test_a_target_is_no_harder_to_see_for_being_nearer():
	var falloff = Curve.new()
	falloff.add_point(Vector2(0, 1))
	falloff.add_point(Vector2(1, 0))
	var eye = guard({fov_angle = 40.0, angle_falloff = falloff, position = at(0, 0, 1.7)})
	var target = player(0, 11)
	for ahead in [11, 5, 2, 0.9]:
		target.position = at(0, ahead)
		await ticks(3)
		near(eye.get_visibility(target), 1, 0.01, ahead)


func test_a_list_with_a_freed_node_can_be_duplicated():
	var lists = {members = AlertSquad.new(), detectors = AlertSystem.new(), targets = guard()}
	for list in lists:
		var node = lists[list] if list == "targets" else add(lists[list])
		var gone = guard()
		node.get(list).append(gone)
		gone.free()
		same(add(node.duplicate()).get(list), [null], list)


func test_without_a_map_no_search_point_is_over_the_void():
	solid("StaticBody", box(10, 10, 1), at(0, 10, -0.5))
	var member = _member(0, 0)
	var squad = add(AlertSquad.new(), self, {members = [member]})
	member.rotation.y = PI
	member.get_node("Alert").report(at(0, 10))
	await seconds(5)
	var points = range(30).map(func(_turn): return squad.get_search_point(member))
	points = points.filter(func(point): return point.is_finite())
	check(points.size() > 3, points)
	for point in points:
		var offset = (point - at(0, 10)).abs()
		check(maxf(offset.x, offset.z) <= 5.01, point)
