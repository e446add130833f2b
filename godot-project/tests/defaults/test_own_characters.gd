extends "../support/views.gd"
## Characters as games make them, with Prowl's parts added and nothing set.


func _own_guard(place):
	var body = walker(place).get_parent()
	if is_3d:
		body.rotation.y = -PI / 2
	var head = add(make("Node"), body, {position = at(0, 1.2)})
	add(prowl("FovDetector"), head)
	add(AlertSystem.new(), body)
	add(ProwlGuard.new(), body, {name = "ProwlGuard"})
	return body


func test_a_guard_of_default_parts_attacks_and_never_searches_for_whom_it_sees():
	new_level()
	var body = _own_guard(0)
	var intruder = player(7)
	var modes = record(body.get_node("ProwlGuard").mode_changed)
	await start()
	await enters(body, ProwlGuard.ATTACK)
	await seconds(10)
	check(not ProwlGuard.SEARCH in modes, str(modes))
	intruder.position = at(-19)
	await enters(body, ProwlGuard.SEARCH)


func test_a_script_that_still_slides_the_body_does_not_double_its_speed():
	new_level()
	var agent = walker(-15)
	agent.move_speed = 3 * metre
	await start()
	agent.target_position = at(15)
	await seconds(1)
	var from = along(agent.get_parent())
	for tick in 120:
		await ticks()
		agent.get_parent().move_and_slide()
	near(along(agent.get_parent()) - from, 6.0, 0.15, "its way in two seconds")


func test_a_follower_keeps_pace_without_stopping():
	new_level()
	var leader = player(-12)
	var agent = walker(-15)
	agent.target = leader
	await start()
	var slowest = INF
	for tick in 600:
		var before = along(agent.get_parent())
		leader.position += at(1.5 / 60)
		await ticks()
		if tick > 180:
			slowest = minf(slowest, (along(agent.get_parent()) - before) * 60)
	near(slowest, 1.5, 0.3, "its least speed")


func test_teammates_do_not_block_sight_and_raise_the_alarm_for_one_who_falls():
	new_level()
	var front = guard(3)
	var behind = guard(0)
	await start()
	await seconds(1)
	check(part(behind, "FovDetector").can_see_point(at(6, 1.2)), "it is blinded")
	front.get_node("ProwlGuard").knock_out()
	await ticks(10)
	same(behind.get_node("AlertSystem").current_state, AlertSystem.AlertState.ALERT)


func test_a_route_goes_with_its_scene_when_that_is_instanced_duplicated_or_moved():
	new_level(60)
	var room = add(make("Node"), level)
	var body = guard(0, {name = "Guard", route = [at(-2), at(2)]})
	body.reparent(room, false)
	body.owner = room
	var scene = PackedScene.new()
	scene.pack(room)
	room.free()
	var rooms = [add(scene.instantiate(), level, {position = at(-20)})]
	await start()
	rooms.append(add(scene.instantiate(), level))
	rooms[1].position = at(20)
	rooms.append(add(rooms[0].duplicate(), level, {position = at(8)}))
	var reached = rooms.map(
		func(one): return record(one.get_node("Guard/ProwlGuard").waypoint_reached)
	)
	await until(func(): return reached.all(func(visits): return visits.size() >= 2), 15)
	for index in rooms.size():
		var places = reached[index].slice(0, 2).map(func(it): return roundi(along(it)))
		same(places, [-2, 2].map(func(place): return place + [-20, 20, 8][index]))


func test_a_large_guard_that_has_no_room_to_move_still_ends_its_search():
	new_level()
	for side in [-1, 1]:
		block(side * 3 - 0.5, side * 3 + 0.5, 0, 30)
		if not is_side:
			block(-3, 3, 0, 30, 1).position += across(side * 2.2)
	var body = guard(0)
	body.scale *= 2.5
	await start()
	await seconds(1)
	body.mode = ProwlGuard.SEARCH
	await enters(body, ProwlGuard.PATROL, 30)


## A scene from 0.2.0 has no record of where its waypoints' anchor was.
func test_an_old_scene_whose_root_is_off_the_origin_keeps_its_waypoints_where_they_were_drawn():
	var path = "user://old_room_%d.tscn" % OS.get_process_id()
	var kinds = ["Node3D", "ProwlWaypoint"] if is_3d else ["Node2D", "ProwlWaypoint2D"]
	var text = """[gd_scene format=3]
[node name="Room" type="%s"]
position = %s
[node name="Route" type="ProwlRoute" parent="."]
[node name="Stop" type="%s" parent="Route"]
position = %s
"""
	var values = [kinds[0], var_to_str(at(5)), kinds[1], var_to_str(at(7))]
	FileAccess.open(path, FileAccess.WRITE).store_string(text % values)
	var scene = ResourceLoader.load(path, "", ResourceLoader.CACHE_MODE_REPLACE)
	new_level()
	var rooms = [add(scene.instantiate(), level), add(scene.instantiate(), level, {position = at(-5)})]
	await start()
	await ticks(2)
	same(rooms.map(func(room): return roundi(along(room.get_node("Route/Stop")))), [7, -3])
	DirAccess.remove_absolute(path)
