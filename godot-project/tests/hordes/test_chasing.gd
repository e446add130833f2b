extends "swarm.gd"


func tests_only_in_3d():
	return ["stairs"]


func test_a_horde_spawned_before_the_bake_goes_round_a_wall_and_rests():
	flat()
	partition([9], 3)
	muster(Vector3(-8, 0, 4), 14, Vector3(-5, 0, -12))
	await start()
	same(horde.get_setup_warnings(), PackedStringArray())
	for lap in 12:
		await seconds(5)
		none_is_in_a_wall()
	var before = places()
	check(before.all(func(place): return place.z < 0), "all are through")
	await seconds(1)
	check(places() == before, "they still move")
	for id in horde.get_ids():
		var near_it = horde.get_members_in(horde.get_member_position(id), 0.5 * horde.radius)
		same(near_it, PackedInt64Array([id]))
	check(arrived.size() > 2 and arrived.all(func(id): return arrived.count(id) == 1), str(arrived))


func test_it_climbs_stairs_and_a_link():
	flat()
	for step in 8:
		slab(Vector3(step * 0.4, 0, -2), Vector3(12, 0.25 * (step + 1), 2))
	slab(Vector3(8, 0, -2), Vector3(12, 5, 2))
	var ends = {start_position = Vector3(7, 2, 0), end_position = Vector3(9, 5, 0)}
	add(PursuitLink.new(), self, ends)
	await start()
	muster(Vector3(4, 0, 6), 6, Vector3(11, 5, 0))
	await drain(40)


func test_a_locked_door_needs_its_key_and_nobody_passes_a_shut_one():
	flat()
	partition([0])
	var door = add(DOOR.instantiate(), self, {locked = true, key = &"red"})
	await start()
	muster(Vector3(-2, 0, 5), 6, Vector3(0, 0, -9))
	await seconds(6)
	check(not door.open and places().all(func(place): return place.z > 0))
	for blast in 3:
		horde.apply_blast(real(Vector3(0, 0, 1.5)), reach(2), reach(3))
		await seconds(3)
	check(places().all(func(place): return place.z > -0.01), "a blast has put some through")
	horde.profile = keyed([&"red"])
	await until(func(): return door.open, 3)
	await seconds(0.4)
	check(places().all(func(place): return place.z > -0.01), "the leaf is still in the way")
	await drain(30)


func test_it_goes_round_costly_ground_and_over_a_link():
	slab(Vector3(-20, -1, 2), Vector3(20, 0, 20))
	slab(Vector3(-20, -1, -20), Vector3(20, 0, -2))
	var ends = {start_position = Vector3(0, 0, 3), end_position = Vector3(0, 0, -3)}
	add(PursuitLink.new(), self, ends)
	terrain(Vector3(0, 0, 10), Vector3(8, 2, 6), {kind = &"mud", travel_cost = 20})
	await start()
	muster(Vector3(-1, 0, 16), 3, Vector3(0, 0, -9))
	for lap in 30:
		await seconds(0.2)
		var is_deep = func(place): return absf(place.x) < 3.3 and absf(place.z - 10) < 2.3
		same(places().filter(is_deep), [])
	await drain(15)


func test_it_follows_walls_that_come_and_go():
	flat()
	var fence = slab(Vector3(-20, 0, -0.2), Vector3(20, 3, 0.2))
	await start()
	muster(Vector3(-3, 0, 6), 8, Vector3(0, 0, -15))
	await seconds(5)
	check(arrived.is_empty() and places().all(func(place): return place.z > 0))
	slab(Vector3(-1, 0, 1), Vector3(1, 3, 3))
	await seconds(1)
	none_is_in_a_wall()
	fence.free()
	await drain(30)


func test_it_keeps_clear_of_agents_and_obstacles_and_follows_a_moving_target():
	flat()
	add(PursuitObstacle.new(), self, {position = Vector3(0, 0, 4), radius = 1, carve = false})
	walker(Vector3(0, 0, -2))
	await start()
	muster(Vector3(-2, 0, 9), 6, Vector3(0, 0, -5))
	for tick in 480:
		target.position += real(Vector3(0, 0, -1.5 / 60))
		await ticks()
		for pillar in [[Vector3(0, 0, 4), 1.1], [Vector3(0, 0, -2), 0.5]]:
			same(horde.get_members_in(real(pillar[0]), reach(pillar[1]) - horde.radius).size(), 0)
	await drain(20)


func test_a_blast_throws_them_against_a_wall_and_they_rejoin():
	flat()
	slab(Vector3(3, 0, -20), Vector3(3.1, 20, 20))
	await start()
	muster(Vector3(0.5, 0, -1), 3, Vector3(-9, 0, 0))
	horde.apply_blast(real(Vector3(-1, 0, 0)), reach(9), reach(14))
	await seconds(0.5)
	check(places().all(func(place): return place.x > 1.2 and (is_plane or place.y > 1)))
	for lap in 20:
		await seconds(0.1)
		check(places().all(func(place): return place.x < 3))
	await drain(10)


func test_a_bubble_is_baked_round_the_target():
	flat(200)
	await start({bubble_radius = 20})
	muster(Vector3(100, 0, 100), 3, Vector3(110, 0, 100))
	await drain(10)


func test_members_beyond_a_bubble_keep_coming_keep_apart_and_are_knocked_back():
	flat(200)
	await start({bubble_radius = 20})
	muster(Vector3.ZERO, 0, Vector3(110, 0, 100))
	await seconds(1)
	var ids = horde.spawn_many(range(6).map(func(_index): return real(Vector3(30, 0, 100))))
	await seconds(2)
	for id in ids:
		same(horde.get_members_in(horde.get_member_position(id), 0.5 * horde.radius).size(), 1)
	var before = places()[0]
	horde.push_members(ids, real(Vector3(0, 0, 20)))
	await seconds(1)
	near(places()[0].z - before.z, 4, 0.6)
	await drain(40)


func test_a_door_is_not_shut_behind_an_agent_while_members_pass():
	flat()
	partition([0])
	var door = add(DOOR.instantiate(), self, {close_behind = true})
	await start()
	walker(Vector3(0, 0, 2), {target_position = Vector3(-8, 0, -5)})
	await until(func(): return door.open, 3)
	muster(Vector3(-2, 0, 2), 6, Vector3(0, 0, -12))
	var shuttings = record(door.closed)
	await until(func(): return places().all(func(place): return place.z < -1), 30)
	same(shuttings, [])
	await until(func(): return shuttings, 10, "its shutting behind the last member")
