extends "swarm.gd"
## What a game does to single members, and how kinds get on with each other.


func _row(properties = {}):
	flat()
	partition([15])
	await start()
	muster(Vector3.ZERO, 0, Vector3(0, 0, 18), properties.merged({speed_variation = 0.0}))
	return horde.spawn_many([-6, 0, 6].map(func(x): return real(Vector3(x, 0, 3))))


func _place_of(id):
	return Twin.to_3d(horde.get_member_position(id))


func test_those_who_run_out_of_health_are_told_of_once_a_tick():
	var ids = await _row({max_health = 3.0})
	var deaths = []
	horde.members_died.connect(func(dead, where): deaths.append([Array(dead), Array(where)]))
	horde.damage_members(ids, 1)
	same(Array(ids).map(horde.get_member_health), [2.0, 2.0, 2.0])
	var where = [ids[2], ids[0]].map(horde.get_member_position)
	horde.damage_members([ids[2], 99, -1], 2)
	horde.damage_members([ids[0], ids[0], ids[2]], 5)
	same([horde.get_count(), horde.get_member_health(ids[0])], [1, 0.0])
	await ticks(3)
	same(deaths, [[[ids[2], ids[0]], where]])


func test_a_slowed_member_lags_and_a_frozen_one_is_walked_round():
	var ids = await _row()
	horde.set_member_speed_scale(ids[0], 0.5)
	horde.set_member_speed_scale(ids[1], 0)
	var follower = horde.spawn(real(Vector3(0, 0, 1)))
	await seconds(1)
	var before = Array(ids).map(_place_of)
	await seconds(2)
	near(_place_of(ids[0]).distance_to(before[0]), 3, 0.2)
	near(_place_of(ids[1]), Vector3(0, 0, 3), 0.05)
	near(_place_of(ids[2]).distance_to(before[2]), 6, 0.3)
	check(_place_of(follower).z > 6, _place_of(follower))


func test_a_wall_stops_a_knockback():
	var ids = await _row()
	horde.targets = []
	horde.push_members([ids[0]], real(Vector3(0, 0, -80)))
	horde.push_members([ids[1]], real(Vector3(0, 0, 10)))
	await seconds(2)
	none_is_in_a_wall()
	check(_place_of(ids[0]).z > 0 and _place_of(ids[0]).z < 1, _place_of(ids[0]))
	near(_place_of(ids[1]), Vector3(0, 0, 5), 0.5)
	near(_place_of(ids[2]), Vector3(6, 0, 3), 0.05)


func test_a_member_is_moved_to_the_nearest_mesh():
	var ids = await _row()
	horde.set_member_position(ids[0], real(Vector3(90, 0, -5)))
	near(_place_of(ids[0]), Vector3(19.5, 0, -5), 0.3)
	same(horde.get_members_in(real(Vector3(19.5, 0, -5)), reach(1)), PackedInt64Array([ids[0]]))


func test_queries_count_the_radius():
	var ids = await _row({radius = 2.0})
	var ends = [Vector3(12, 1, 4.9), Vector3(-12, 1, 4.9)].map(real)
	same(Array(horde.intersect_segment(ends[0], ends[1])), [ids[2], ids[1], ids[0]])
	ends = [Vector3(-12, 1, 5.5), Vector3(3, 1, 5.5)].map(real)
	same(Array(horde.intersect_segment(ends[0], ends[1])), [])
	same(Array(horde.intersect_segment(ends[0], ends[1], reach(1.2))), [ids[0], ids[1]])
	same(Array(horde.get_members_in(real(Vector3(0, 0, 4.8)), reach(0.1))), [ids[1]])


func test_the_smaller_kind_gives_way():
	flat()
	await start()
	muster(Vector3(-4, 0, -4), 12, Vector3.ZERO)
	var small = horde
	muster(Vector3(0, 0, 14), 1, Vector3.ZERO, {radius = 1.0, stop_distance = 1.5})
	await seconds(12)
	check(places()[0].length() < 1.7, places())
	same(small.get_members_in(horde.get_positions()[0], reach(0.85)), PackedInt64Array())


func test_a_save_keeps_health_speed_and_colour():
	var ids = await _row({max_health = 3.0, multimesh = MultiMesh.new()})
	horde.damage_members([ids[0]], 1)
	horde.set_member_speed_scale(ids[0], 0)
	horde.set_member_color(ids[0], Color.RED)
	horde.targets = []
	var saved = ProwlServer.save_state(horde.get_parent())
	horde.clear()
	same(ProwlServer.load_state(horde.get_parent(), saved), OK)
	await seconds(1)
	same(Array(ids).map(horde.get_member_health), [2.0, 3.0, 3.0])
	near(_place_of(ids[0]), Vector3(-6, 0, 3), 0.05)
	var first = 8 if is_plane else 12
	same(Array(horde.multimesh.buffer.slice(first, first + 4)), [1.0, 0.0, 0.0, 1.0])


func test_sprites_stay_upright_and_are_sorted():
	if not is_plane:
		return check(not "y_sort" in add(PursuitHorde.new(), self))
	flat()
	await start()
	muster(Vector3(6, 0, -3), 9, Vector3(-15, 0, 0), {multimesh = MultiMesh.new()})
	horde.turn_mode = PursuitHorde2D.FLIP_X
	horde.y_sort = true
	await seconds(1)
	var buffer = horde.multimesh.buffer
	var stride = buffer.size() / horde.multimesh.instance_count
	var heights = range(81).map(func(index): return buffer[index * stride + 7])
	var sorted = heights.duplicate()
	sorted.sort()
	same(heights, sorted)
	for index in 81:
		same([0, 1, 4, 5].map(func(at): return buffer[index * stride + at]), [-1.0, 0.0, 0.0, 1.0])


func test_bad_input_changes_nothing():
	var ids = await _row()
	horde.targets = []
	for call in ["damage_members", "push_members", "set_member_position", "set_member_speed_scale"]:
		expect_message("Horde: %s needs" % call)
	var before = places()
	horde.damage_members(ids, NAN)
	horde.push_members(ids, real(Vector3(NAN, 0, 0)))
	horde.set_member_position(ids[0], real(Vector3(INF, 0, 0)))
	horde.set_member_speed_scale(ids[0], NAN)
	await seconds(1)
	same([places(), horde.get_member_health(ids[0])], [before, 1.0])
