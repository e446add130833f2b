extends "swarm.gd"


func _yard(side = 3):
	flat()
	await start()
	return muster(Vector3(2, 0, 8), side, Vector3.ZERO)


func test_ids_positions_and_queries():
	var ids = await _yard()
	same([horde.get_ids(), horde.get_count()], [ids, 9])
	near(Twin.to_3d(horde.get_member_position(ids[4])), Vector3(2.7, 0, 8.7), 0.05)
	var ends = [Vector3(9, 1, 8.7), Vector3(-9, 1, 8.7)].map(real)
	same([horde.intersect_ray(ends[0], ends[1]), horde.intersect_ray(ends[1], ends[0])], [5, 3])
	same(horde.intersect_ray(ends[0], real(Vector3(9, 1, -9))), -1)
	same(
		horde.get_members_in(real(Vector3(1.9, 0, 7.8)), reach(0.95) - horde.radius),
		PackedInt64Array([0, 1, 3])
	)
	same([horde.despawn(5), horde.despawn(5), horde.despawn(-1)], [true, false, false])
	same(horde.intersect_ray(ends[0], ends[1]), 4)
	var beyond = horde.spawn(real(Vector3(90, 0, 0)))
	check(not beyond in ids and not horde.get_member_position(5).is_finite())
	near(Twin.to_3d(horde.get_member_position(beyond)), Vector3(19.5, 0, 0), 0.3)
	horde.clear()
	same(horde.get_count(), 0)
	check(not horde.spawn(real(Vector3.ZERO)) in Array(ids) + [beyond])


func test_bad_input_gets_one_message():
	await _yard()
	for cause in [
		"spawn needs finite", "spawn_many would make more than 200000", "apply_blast needs finite"
	]:
		expect_message("Horde: " + cause)
	for again in 2:
		same(horde.spawn(real(Vector3(NAN, 0, 0))), -1)
		var many = horde.get_positions()
		many.resize(199_992)
		same(horde.spawn_many(many).size(), 0)
		horde.apply_blast(real(Vector3.ZERO), NAN, 1)
	horde.apply_blast(real(Vector3.ZERO), INF, INF)
	await seconds(10)
	check(places().all(func(place): return place.length() < 30) and horde.get_count() == 9)
	expect_message("Horde: map is missing")
	map.free()
	await ticks(3)


func test_handlers_may_free_the_target_and_clear_the_horde():
	await _yard()
	horde.members_arrived.connect(func(reached, _ids): reached.queue_free())
	await until(func(): return not arrived.is_empty())
	await seconds(1)
	var before = places()
	await seconds(1)
	same(places(), before)
	horde.targets = [real(add(Node3D.new(), self, {position = Vector3(9, 0, 0)}))]
	horde.members_arrived.connect(func(_reached, _ids): horde.clear())
	await until(func(): return horde.get_count() == 0)


func test_the_multimesh_shows_each_member_in_the_hordes_own_space():
	var ids = await _yard(20)
	horde.multimesh = MultiMesh.new()
	horde.multimesh.use_colors = true
	horde.position = real(Vector3(5, 0, 1))
	horde.speed_variation = 0
	for id in ids.slice(1):
		horde.despawn(id)
	await seconds(1)
	var row = horde.multimesh.buffer
	var place = Vector2(row[3], row[7]) if is_plane else Vector3(row[3], row[7], row[11])
	var front = Vector2(row[0], row[4]) if is_plane else -Vector3(row[2], row[6], row[10])
	near(horde.to_global(place), horde.get_member_position(0), 0.01)
	near(front, real(Vector3(-2, 0, -8)).normalized(), 0.05)
	near(row[8 if is_plane else 12], horde.move_speed, 0.01 * horde.move_speed)
	same(row.slice(16, 24).count(0.0), 8, "a free instance")
	check(
		horde.multimesh.custom_aabb.has_point(Vector3(row[3], row[7], 0 if is_plane else row[11]))
	)
	horde.clear()
	await ticks(2)
	same(horde.multimesh.visible_instance_count, 0)


func test_a_save_keeps_members_flights_and_targets():
	var ids = await _yard(6)
	await seconds(1)
	horde.despawn(ids[3])
	horde.apply_blast(real(Vector3(3, 0, 6)), reach(2), reach(6))
	await ticks(5)
	var saved = [horde.get_ids(), places(), ProwlServer.save_state(horde.get_parent())]
	horde.clear()
	horde.targets = []
	var text = JSON.stringify(JSON.parse_string(saved[2]))
	same(ProwlServer.load_state(horde.get_parent(), text), OK)
	same([horde.get_ids(), horde.targets], [saved[0], [target]])
	for index in saved[1].size():
		near(places()[index], saved[1][index], 0.001)
	check(not horde.spawn(real(Vector3.ZERO)) in ids)
	await drain(20)


func test_any_number_of_threads_gives_the_same_and_a_pause_stops_it():
	flat(40)
	partition([0], 5)
	await start()
	var ends = []
	for threads in [1, 3]:
		muster(Vector3(-20, 0, -20), 60, Vector3(0, 0, 30), {max_threads = threads})
		await seconds(1)
		horde.process_mode = PROCESS_MODE_DISABLED
		ends.append(places())
		await ticks(5)
		check(places() == ends[-1])
		horde.clear()
	check(ends[0] == ends[1])
