extends "../support/stage.gd"


func variants():
	return ["3D", "2D"]


func _flanker(properties = {}):
	var settings = {name = "Flank", move_speed = 3.0 * metre, stop_distance = 1.0 * metre}
	return add(prowl("FlankTactic"), add(make("Node")), settings.merged(properties, true))


func _front(node):
	return (-node.global_basis.z if is_3d else node.global_transform.x).normalized()


func test_the_spirals_time_and_sweep_at_any_tick_rate():
	for rate in [30, 60, 120]:
		Engine.physics_ticks_per_second = rate
		await ticks(4)
		var goal = at(0, 10)
		var flank = _flanker({target_position = goal})
		var reached = record(flank.target_reached)
		near(await until(flank.is_target_reached), 4.243, 0.06, "the time")
		var gap = goal - flank.get_parent().position
		near(absf(goal.angle_to(gap)), 2.303, 0.04, "the sweep")
		near(gap.length(), metre, 0.002 * metre)
		await ticks(10)
		same(reached.size(), 1)


func test_sides_and_strength():
	var goal = at(0, 10)
	var flanks = [
		_flanker({target_position = goal}),
		_flanker({target_position = goal, flank_side = -7}),
		_flanker({target_position = goal, flank_side = 0, flank_strength = 0.0}),
	]
	await ticks()
	var headings = [at(1, 1), at(-1, 1), at(0, 1)]
	for index in 3:
		near(flanks[index].get_desired_velocity(), headings[index].normalized() * 3 * metre, 1e-3)
	same(flanks.map(func(flank): return flank.flank_side), [1, -1, 1])


func test_no_overshoot_or_jitter_at_any_speed():
	for speed in [40.0, 500.0, 1e6]:
		var flank = _flanker({target_position = at(0, 10), move_speed = speed * metre})
		await until(flank.is_target_reached)
		var place = flank.get_parent().position
		near(place.distance_to(at(0, 10)), metre, 0.002 * metre)
		await ticks(5)
		same(flank.get_parent().position, place)


func test_without_a_stop_distance_it_sits_on_the_goal():
	var flank = _flanker({target_position = at(0, 3), stop_distance = -1.0})
	var reached = record(flank.target_reached)
	await seconds(2)
	near(flank.get_parent().position, at(0, 3), 1e-3)
	same(reached, [])


func test_reached_again_only_for_a_new_goal_or_a_reopened_gap():
	var target = add(make("Node"), self, {position = at(0, 0.9)})
	var flank = _flanker({flank_strength = 0.0})
	var reached = record(flank.target_reached)
	for step in [[0.9, 1], [1.08, 1], [1.2, 2]]:
		flank.target = target
		target.position = at(0, step[0])
		await ticks(10)
		same(reached.size(), step[1])
	flank.target_position = target.position
	await ticks(2)
	same(reached.size(), 3)


func test_the_last_goal_wins_and_a_freed_target_clears_it():
	var target = add(make("Node"))
	var flank = _flanker()
	check(not flank.has_goal())
	same(flank.target_position, nowhere)
	flank.target = target
	flank.target_position = at(1, 2)
	same([flank.target, flank.target_position], [null, at(1, 2)])
	flank.stop()
	check(not flank.has_goal())
	flank.target = target
	check(flank.has_goal())
	target.free()
	check(not flank.has_goal())
	await ticks(2)
	same(flank.target, null)


func test_turning():
	var goal = at(0, -1000)
	var to_motion = _flanker({target_position = goal})
	var to_goal = _flanker({target_position = goal, face_target = true})
	var not_at_all = _flanker({target_position = goal, auto_rotate = false})
	var by_share = _flanker({target_position = at(1000, 0), flank_strength = 0.0})
	await ticks()
	near(absf(_front(by_share.get_parent()).angle_to(at(0, 1))), PI / 2 * 0.2, 1e-3)
	await seconds(1)
	near(_front(to_motion.get_parent()), at(-1, -1) / metre / sqrt(2), 0.01)
	near(_front(to_goal.get_parent()), at(0, -1) / metre, 0.01)
	near(_front(not_at_all.get_parent()), at(0, 1) / metre, 0.0)
	if is_3d:
		to_goal.use_model_front = true
		await seconds(1)
		near(_front(to_goal.get_parent()), at(0, 1), 0.01)


func test_under_a_scaled_and_rotated_parent():
	var flank = _flanker({target_position = at(0, 10)})
	var holder = add(make("Node"))
	holder.scale *= 3.0
	turn_right(holder, 70)
	flank.get_parent().reparent(holder, false)
	near(await until(flank.is_target_reached), 4.243, 0.06)
	near(flank.get_parent().scale, holder.scale / 3.0, 1e-3)


func test_move_parent_off_only_advises():
	var flank = _flanker({target_position = at(5, 0), move_parent = false, show_debug = true})
	var before = flank.get_parent().transform
	await ticks(5)
	same(flank.get_parent().transform, before)
	near(flank.get_desired_velocity().length(), 3.0 * metre, 1e-3)


func test_messages():
	expect_message("/Flank: no goal; set target or target_position")
	var flank = _flanker({log_debug = true})
	await ticks(5)
	expect_message("/Flank: direction (")
	flank.target_position = at(0, 10)
	await ticks(5)
	flank.reparent(self)
	expect_message("/root/Test/Flank: target cannot be reached. Its parent is not a Node")
	await ticks(5)
	contains(flank.get_setup_warnings(), "Make it a child of the character")
