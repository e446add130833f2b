extends "../support/views.gd"
## The shapes that sprites have in games that are seen from above.


func variants():
	return ["above"]


func test_an_upright_box_rounds_the_corners_of_a_tight_corridor_at_full_speed():
	new_level()
	for index in 4:
		block(index * 1.25, index * 1.25 + 0.5, 0, 1, 8).position += across(0.75 * (-1) ** index)
	var times = []
	var agent = walker(-2)
	agent.turn_mode = PursuitAgent2D.NONE
	await start()
	for goal in [at(7), at(-2)]:
		var length = agent.find_path(agent.get_parent().position, goal).length
		agent.target_position = goal
		await ticks(2)
		times.append(await until(agent.is_target_reached, 20) * agent.move_speed / length)
	check(times.max() < 1.2, "its times over the best are %s" % [times])


func test_a_body_whose_shape_is_off_its_origin_does_not_spin():
	new_level()
	var agent = walker(0)
	var body = agent.get_parent()
	body.get_node("Shape").position = Vector2(0, 12)
	var mind = add(ProwlGuard.new(), body, {route = add(ProwlRoute.new(), level)})
	add(AlertSystem.new(), body)
	for place in [0, 3]:
		add(ProwlWaypoint2D.new(), mind.route, {position = at(place)})
	var visits = record(mind.waypoint_reached)
	await start()
	var turned = 0.0
	for tick in 600:
		var before = body.rotation
		await ticks()
		turned += absf(angle_difference(before, body.rotation))
	check(visits.size() >= 6, "it reached %d waypoints" % visits.size())
	check(turned < 1.2 * PI * visits.size(), "it turned by %s radians" % turned)


func test_a_goal_in_a_gap_that_is_too_narrow_gets_a_verdict():
	new_level()
	wall_with_gap(3, 0.75, 3)
	var body = guard(0, {position = Vector2(250, 90)})
	await start()
	body.get_node("ProwlGuard").take_control()
	await verdict_for(part(body, "PursuitAgent"), at(4.7), 10)
