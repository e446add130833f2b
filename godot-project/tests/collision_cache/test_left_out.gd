extends "../support/stage.gd"
## What the cache leaves to the engine: moving bodies that outnumber the rays, and unknown ones.

var crowd := []


func variants():
	return ["accelerated", "2D accelerated"]


func _jostle(count):
	for tick in count:
		for body in crowd:
			body.position += at(0.01, 0)
		await ticks()


func _monitor(title):
	return int(Performance.get_custom_monitor("Prowl/" + title))


func test_a_moving_crowd_is_not_copied_and_still_blocks_sight():
	var eye = guard()
	var target = player(0, 10)
	var screen = solid("CharacterBody", box(4, 0.4, 4), at(20, 5, 2))
	crowd = range(200).map(func(index): return character(index * 2, -20)) + [screen]
	await _jostle(20)
	same(eye.get_visible_targets(), [target])
	check(_monitor("collider_reads") < 50, "%d bodies are read" % _monitor("collider_reads"))
	screen.position = at(0, 5, 2)
	await _jostle(3)
	same(eye.get_visible_targets(), [], "behind a moving screen")
	screen.position = at(20, 5, 2)
	var fixed = wall(0, 5)
	await _jostle(3)
	same([eye.get_visible_targets(), _monitor("engine_rays")], [[], 0], "behind a wall")
	fixed.free()
	screen.position = at(0, 5, 2)
	await ticks(400)
	same(eye.get_visible_targets(), [], "once all stand still")
	check(_monitor("engine_rays") == 0 or not is_3d, "they have not been copied again")
	await _jostle(20)
	crowd.map(func(body): body.free())
	await sees(eye, [target], "without the crowd")
	same(_monitor("engine_rays"), 0)


func test_a_map_gets_the_ground_that_had_been_left_out():
	ground()
	guard()
	player(0, 10)
	crowd = range(40).map(func(index): return solid("StaticBody", box(4, 4, 9), at(index * 5, -9)))
	await _jostle(20)
	ProwlServer.deterministic = true
	var map = add(prowl("PursuitMap"))
	while not map.is_ready():
		await _jostle(1)
	check(not map.is_line_walkable(at(20, -4), at(20, -14)), "it leads through a body")
	check(map.is_line_walkable(at(20, -4), at(20, 2)))


func test_a_body_that_only_the_server_knows_stops_a_new_sighting_at_once_and_an_old_one_soon():
	var eye = guard()
	var target = player(0, 10)
	await sees(eye, [target])
	var server = PhysicsServer3D if is_3d else PhysicsServer2D
	var shape = box(30, 0.4, 30)
	var body = server.body_create()
	server.body_set_mode(body, server.BODY_MODE_STATIC)
	server.body_add_shape(body, shape.get_rid())
	var place = Transform3D(Basis(), at(0, 5)) if is_3d else Transform2D(0, at(0, 5))
	server.body_set_state(body, server.BODY_STATE_TRANSFORM, place)
	server.body_set_space(body, (eye.get_world_3d() if is_3d else eye.get_world_2d()).space)
	await ticks(2)
	var newcomer = player(2, 10)
	await ticks(3)
	check(not eye.is_target_visible(newcomer))
	await until(func(): return not eye.is_target_visible(target), 4)
	server.free_rid(body)
	await until(func(): return eye.get_visible_targets().size() == 2, 4)
