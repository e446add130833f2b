extends "indoors.gd"
## Acceleration, turning, margins and shoves.


## The place, velocity and facing in each tick until it arrives.
func _trace(mover, limit = 20):
	var trace = []
	var note = func():
		var body = mover.get_parent()
		trace.append({place = body.position, velocity = body.velocity, facing = -body.basis.z})
		return mover.is_target_reached()
	await until(note, limit)
	return trace


func variants():
	return ["", "plane"]


func tests_only_in_3d():
	return ["off_a_rim"]


func _hairpin():
	flat()
	slab(Vector3(-20, 0, -0.2), Vector3(4, 3, 0.2))
	await start()


func test_speed_and_heading_keep_to_their_limits_round_a_hairpin():
	await _hairpin()
	var limits = {acceleration = 4.0, max_turn_speed = 180.0, move_speed = 5.0}
	var agent = walker(at(-6, -2), limits.merged({target_position = at(-6, 2)}))
	var flank = add(
		FlankTactic.new(), character(15, 12), limits.merged({target_position = at(15, -9)})
	)
	for mover in [flank, agent]:
		if mover == flank:
			agent.enabled = false
		else:
			agent.enabled = true
		var trace = await _trace(mover)
		var worst = Vector3.ZERO
		for tick in range(1, trace.size()):
			var now = trace[tick]
			var change = (now.velocity - trace[tick - 1].velocity) * Vector3(60, 0, 60)
			var turn = rad_to_deg(now.facing.angle_to(trace[tick - 1].facing)) * 60
			worst = worst.max(Vector3(change.length(), turn, -now.velocity.dot(now.facing)))
		check(worst.x < 4.05 and worst.y < 181 and worst.z < 0.01, "%s: %s" % [mover, worst])
		check(trace[-1].velocity.length() < 0.3, "it arrives at %s" % trace[-1].velocity)
		check(trace.any(func(step): return step.velocity.length() > 4.9))


func test_a_margin_is_kept_where_there_is_room_and_a_door_is_still_passed():
	await _hairpin()
	var agent = walker(at(-6, -3), {wall_margin = 1.0, target_position = at(-6, 3)})
	var trace = await _trace(agent)
	var wall = AABB(Vector3(-20, 0, -0.2), Vector3(24, 3, 0.4))
	var gaps = trace.map(
		func(s): return s.place.distance_to(s.place.clamp(wall.position, wall.end))
	)
	check(gaps.min() > 1.1, gaps.min())
	for tick in range(3, trace.size() - 1):
		var bend = rad_to_deg(trace[tick].velocity.angle_to(trace[tick - 1].velocity))
		check(bend < 15, "a kink of %s° at %s" % [bend, trace[tick].place])
	slab(Vector3(5.2, 0, -0.2), Vector3(20, 3, 0.2))
	await ticks(10)
	agent.target_position = at(-6, -3)
	await all_arrive([agent], 9)


func test_it_faces_its_look_target_with_its_turn_node():
	flat()
	await start()
	var agent = walker(at(0, 0), {target_position = at(0, 12), max_turn_speed = 360.0})
	agent.turn_node = add(Node3D.new(), agent.get_parent())
	agent.look_target = add(Node3D.new(), self, {position = at(0, -100)})
	near(await all_arrive([agent], 5), 11 / SPEED, 0.1)
	near(agent.get_facing(), Vector3.BACK, 0.01)
	same(agent.get_parent().basis, Basis.IDENTITY)
	agent.look_target.free()
	agent.turn_node.free()
	await ticks()
	same(["look_target", "turn_node"].map(Twin.to_2d(agent).get), [null, null])
	near(agent.get_facing(), Vector3.FORWARD, 1e-6)


func test_a_shove_dies_away_and_can_push_a_body_off_a_rim():
	flat(5)
	await start()
	var agent = walker(at(0, 0))
	agent.add_impulse(Vector3(8, 0, 0))
	await seconds(1)
	near(place_of(agent), at(2, 0), 0.15)
	same(agent.get_parent().velocity, Vector3.ZERO)
	agent.add_impulse(Vector3(18, 2, 0))
	await seconds(2)
	check(place_of(agent).y < -5, place_of(agent))
	expect_message("add_impulse")
	agent.add_impulse(Vector3(NAN, 0, 0))
	expect_message("move_parent to be off")
	agent.move(Vector3.ONE, 0.1)


func test_a_fast_body_does_not_cut_a_corner():
	await _hairpin()
	var agent = walker(at(-15, -2), {move_speed = 90.0, target_position = at(-15, 2)})
	var trace = await _trace(agent, 0.6)
	check(trace.size() > 20 and not agent.get_parent().is_on_wall())
