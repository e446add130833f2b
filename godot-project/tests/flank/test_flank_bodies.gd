extends "../support/stage.gd"


func variants():
	return ["3D", "2D"]


func _flank(body, properties):
	return add(prowl("FlankTactic"), body, properties)


func test_default_capsules_arrive_by_touching():
	ground()
	var bodies = [0, 10].map(
		func(ahead):
			var shape = CapsuleShape3D.new() if is_3d else CapsuleShape2D.new()
			return solid("CharacterBody", shape, at(0, ahead, 1))
	)
	var flank = _flank(bodies[0], {target = bodies[1]})
	var reached = record(flank.target_reached)
	if not is_3d:
		flank.stop_distance = 5
	await until(flank.is_target_reached, 5)
	await seconds(1)
	same(reached.size(), 1)
	near(bodies[0].position.distance_to(bodies[1].position), 1.2 * metre, 0.35 * metre)


func test_face_target_never_loses_the_target_in_the_open():
	ground()
	var eye = guard()
	var target = player(0, 10)
	var heard = sightings(eye)
	var flank = _flank(eye.get_parent(), {target = target, face_target = true})
	await until(flank.is_target_reached, 5)
	await seconds(1)
	same(heard, ["+"])


func test_a_wall_stops_a_character():
	ground()
	wall(0, 3, 100)
	var body = character(0, 0)
	_flank(body, {target_position = at(0, 10), flank_strength = 0.0})
	await seconds(3)
	near(body.position, at(0, 2.4), 0.02 * metre)


func test_it_lets_go_once():
	ground()
	var body = character(0, 0)
	var flank = _flank(body, {})
	for release in [flank.stop, flank.set_enabled.bind(false)]:
		flank.target_position = at(0, 50)
		await ticks(5)
		check(body.velocity.length() > metre)
		release.call()
		near(body.velocity, at(0, 0), 1e-3)
		var place = body.position
		body.velocity = at(2, 0)
		await ticks(5)
		same([body.velocity, body.position], [at(2, 0), place])


func test_a_rigid_body_is_moved_by_its_velocity_until_it_touches():
	var body = solid("RigidBody", ball(0.5), at(0, 0, 1))
	body.gravity_scale = 0
	var flank = _flank(body, {target = character(0, 6), stop_distance = 0.1})
	await ticks(3)
	near(body.linear_velocity.length(), flank.move_speed, flank.move_speed * 0.05)
	await until(flank.is_target_reached, 5)
	near(body.position.distance_to(at(0, 6, 1)), 0.9 * metre, 0.1 * metre)


func test_gravity_and_height():
	ground()
	var falling = character(0, 0)
	var floating = character(5, 0)
	var flanks = [falling, floating].map(
		func(body): return _flank(body, {target_position = body.position + at(0, 2)})
	)
	if is_3d:
		falling.position.y = 4
		floating.position.y = 4
		flanks[1].apply_gravity = false
	await seconds(2)
	check(flanks[0].is_target_reached())
	same(flanks[1].is_target_reached(), not is_3d, "4 m above the goal")
