extends "../support/chase.gd"


func variants():
	return ["", "plane"]


func tests_only_in_3d():
	return ["rises_and_sinks", "ladder"]


func _ladder(foot, degrees, length):
	var settings = {
		position = foot, rotation_degrees = Vector3(0, 0, degrees - 90), length = length
	}
	return add(PursuitLadder.new(), self, settings)


func _idle(time):
	await play(func(): return false, time)


func _chasm():
	block(Vector3(-20, -1, -9), Vector3(-2, 0, 9))
	block(Vector3(2, -1, -9), Vector3(20, 0, 9))


func test_a_block_rises_and_sinks():
	_chasm()
	block(Vector3(-20, -9, -9), Vector3(20, -8, 9))
	var lift = block(Vector3(-2, -6, -2), Vector3(2, -4, 2), "AnimatableBody")
	await bake()
	var changes = record(map.tiles_changed)
	var agent = pursuer(at(-9, 0), {target_position = Vector3.ZERO, target_snap_distance = 1.0})
	await _idle(3)
	same(heard(agent, "target_unreachable").size(), 1)
	lift.position.y += 4
	await arrives(agent)
	check(
		(
			absf(place_of(agent).x) < 1.1
			and changes[0].has_point(
				Vector3(0, -1, 0) + changes[0].get_center().sign() * Vector3(0.5, 0, 0.5)
			)
		)
	)
	agent.get_parent().position = at(-9, 0)
	agent.target_position = at(9, 0)
	await ticks(2)
	heard(agent).clear()
	lift.position.y -= 4
	await _idle(3)
	same(
		[heard(agent)[0], heard(agent, "target_unreachable").size()], [PursuitAgent.MESH_CHANGED, 2]
	)
	near(place_of(agent), at(-2.5, 0), 0.3)


func test_a_waiting_agent_comes_through_a_freed_or_switched_off_fence():
	flat()
	var fences = [0, 6].map(func(x): return block(Vector3(x, 0, -20), Vector3(x + 0.2, 2, 20)))
	await bake()
	var agent = pursuer(at(-9, 0), {target_position = at(4, 0)})
	await _idle(4)
	fences[0].free()
	await arrives(agent, 2)
	agent.target_position = at(12, 0)
	await _idle(2)
	fences[1].get_node("Shape").disabled = true
	await arrives(agent, 6)
	same(heard(agent, "target_unreachable").size(), 2)


func test_a_restless_body_starves_no_other_tile():
	flat(40)
	var restless = block(Vector3(-31, 0, -31), Vector3(-29, 2, -29), "AnimatableBody")
	await bake()
	block(Vector3(28, 0, 28), Vector3(32, 2, 32))
	var baked_before = map.get_statistics().tiles_baked
	while (
		map.get_closest_point(at(30, -30)).distance_to(at(30, -30)) < 1
		and map.get_statistics().tiles_baked < baked_before + 99
	):
		restless.rotate_y(0.1)
		await ticks()
	check(map.get_statistics().tiles_baked < baked_before + 99)


func test_a_ladder_is_a_bridge_at_44_degrees_and_climbed_at_45_and_90():
	flat()
	block(Vector3(0, 0, -5), Vector3(9, 3, 5))
	await bake()
	for degrees in [44, 45, 90]:
		var angle = deg_to_rad(degrees)
		var agent = pursuer(at(-9, 0), {target_position = Vector3(5, 3, 0)})
		await _idle(0.1)
		var ladder = _ladder(Vector3(-3 / tan(angle), 0, 0), degrees, 3 / sin(angle) + 0.3)
		same(ladder.is_bridge(), degrees == 44)
		await arrives(agent)
		same(
			heard(agent, "link_entered"),
			[PursuitPath.BRIDGE if degrees == 44 else PursuitPath.LADDER]
		)
		ladder.free()
		agent.get_parent().free()
		await _idle(0.1)
		same(map.get_link_count(), 0)


func test_a_chasm_is_crossed_on_a_ladder_unless_it_is_taken_away():
	_chasm()
	block(Vector3(-20, -5, -20), Vector3(20, -4, 20))
	await bake({max_climb_height = 4.2})
	var ladder = _ladder(Vector3(-3, 0.05, 0), 0, 6)
	var agent = pursuer(at(-9, 0), {target_position = at(9, 0)})
	await arrives(agent, 6)
	agent.return_home()
	await play(func(): return place_of(agent).x < 0, 5)
	ladder.free()
	await play(func(): return place_of(agent).y < -3.9, 2)
	near(place_of(agent).y, -4.0, 0.2, "it falls")
	await arrives(agent)
	same(heard(agent, "link_entered"), [PursuitPath.BRIDGE, PursuitPath.BRIDGE, PursuitPath.CLIMB])
	same(heard(agent, "link_exited").size(), 3)


func test_it_leaves_a_long_ladder_halfway_but_not_through_a_wall():
	flat()
	for height in [4, 8, 12]:
		block(Vector3(0, height - 0.3, -3), Vector3(6, height, 3))
	block(Vector3(0, 8, -3), Vector3(0.1, 11.7, 3))
	await bake()
	_ladder(Vector3.ZERO, 90, 12.5)
	await _idle(0.1)
	var statuses = [4, 8, 12].map(func(y): return map.find_path(at(-5, 0), Vector3(4, y, 0)).status)
	same(statuses, [PursuitPath.COMPLETE, PursuitPath.UNREACHABLE, PursuitPath.COMPLETE])
	var agent = pursuer(at(-5, 0), {target_position = Vector3(4, 4, 0)})
	await arrives(agent, 5)
	near(place_of(agent).y, 4.0, 0.1)


func test_a_link_placed_by_hand():
	_chasm()
	var ends = {
		start_position = at(-4, 0), end_position = at(15, 0), bidirectional = false, cost = 5.0
	}
	var link = add(PursuitLink.new(), self, ends)
	await bake({search_mode = PursuitMap.SearchMode.BIDIRECTIONAL})
	var path = map.find_path(at(-9, 0), at(18, 0))
	same(Array(path.link_kinds), [PursuitPath.WALK, PursuitPath.JUMP, PursuitPath.WALK])
	near(path.cost, 32.0 if is_plane else 32.2, 0.2)
	same(map.find_path(at(18, 0), at(-9, 0)).status, PursuitPath.UNREACHABLE)
	var grounded = PursuitProfile.new()
	grounded.allowed_links &= ~PursuitProfile.LINK_JUMP
	same(map.find_path(at(-9, 0), at(18, 0), grounded).status, PursuitPath.UNREACHABLE)
	var agent = pursuer(at(-9, 0), {target_position = at(18, 0), auto_traverse_links = false})
	await _idle(5)
	near(place_of(agent), at(-4, 0), 0.35)
	agent.get_parent().position = at(15, 0)
	agent.finish_link()
	await arrives(agent, 1)
	same(heard(agent), [PursuitAgent.NEW_TARGET])
	link.enabled = false
	await _idle(0.1)
	same(map.get_link_count(), 0)


func test_a_soak_of_obstacles_and_ladders():
	# Some of the boxes are put where an agent stands.
	allow_message("its parent is stuck inside a collider")
	var rng = RandomNumberGenerator.new()
	rng.seed = 6
	var spot = func(): return Vector3(rng.randf_range(-28, 28), 0, rng.randf_range(-28, 28))
	var limits = {max_drop_height = 2.0, max_climb_height = 1.2}
	flat(30)
	await bake(limits)
	var agents = range(200).map(func(_index): return pursuer(spot.call()))
	var things = []
	var count = size_for(600, 10000)
	var samples = PackedFloat64Array()
	samples.resize(count)
	for tick in count:
		var agent = agents[tick % 200]
		agent.target_position = spot.call()
		if place_of(agent).y < -5:
			agent.get_parent().position = spot.call()
		for event in agent.get_meta_list():
			heard(agent, event).clear()
		while things.size() < 40:
			var size = box(rng.randf_range(1, 6), rng.randf_range(1, 6), rng.randf_range(1, 5))
			things.append(
				(
					solid("StaticBody", size, spot.call())
					if rng.randf() < 0.7
					else _ladder(spot.call(), rng.randf() * 90, 5)
				)
			)
		if tick % 10 == 0:
			things.pop_front().free()
		elif tick % 10 == 5:
			things[rng.randi() % things.size()].position = spot.call()
		await ticks()
		samples[tick] = Performance.get_custom_monitor("Prowl/memory_kib")
	var growth = (
		Array(samples.slice(-count / 4)).min() - Array(samples.slice(count / 2, -count / 4)).min()
	)
	print({growth_kib = growth})
	check(growth < 150, growth)
	await settle()
	var worn = map
	await bake(limits)
	for trip in 100:
		var ends = [spot.call(), spot.call()]
		var fresh = map.find_path(ends[0], ends[1])
		near(worn.find_path(ends[0], ends[1]).cost, fresh.cost, 0.01 * fresh.cost)
