extends "../support/stage_3d.gd"


func _detector(properties = {}):
	ground()
	return add(LedgeDetector.new(), character(0, 0), properties.merged({name = "Ledge"}))


func _ledge(bottom, top, depth = 3.0, kind = "StaticBody"):
	return block(Vector3(-3, bottom, -0.5 - depth), Vector3(3, top, -0.5), kind)


func test_the_hit_lines_up_with_a_wall_met_at_an_angle():
	var detector = _detector()
	var ledge = _ledge(0, 1.5)
	detector.get_parent().rotation_degrees.y = 40
	solid("StaticBody", ball(0.2), Vector3(0, 2.2, -0.3), detector.get_parent())
	await ticks(2)
	var hit: LedgeHit = detector.find_ledge()
	var x = -0.5 * tan(deg_to_rad(40))
	near(hit.wall_position, Vector3(x, 0.45, -0.5), 1e-3)
	near(hit.wall_normal, Vector3.BACK, 1e-3)
	near(hit.top_normal, Vector3.UP, 1e-3)
	near(hit.top_position, Vector3(x, 1.5, -0.5), 0.05)
	near(hit.edge_position, Vector3(x, 1.5, -0.5), 1e-3)
	near(hit.stand_transform.origin, Vector3(x, 1.5, -0.82), 1e-3)
	near(hit.stand_transform.basis.z, Vector3.BACK, 1e-3)
	near(hit.height, 1.5, 1e-3)
	same([hit.can_stand, hit.collider, detector.get_rejection()], [true, ledge, LedgeDetector.NONE])
	ledge.free()
	same(hit.collider, null)


func test_each_rejection():
	var detector = _detector()
	var cases = [
		[LedgeDetector.Rejection.TOO_LOW, 0.3, 3.0, 0],
		[LedgeDetector.Rejection.TOO_HIGH, 9.0, 3.0, 0],
		[LedgeDetector.Rejection.NO_ROOM, 1.0, 0.05, 0],
		[LedgeDetector.Rejection.TOP_TOO_STEEP, 1.0, 3.0, 35],
	]
	for case in cases:
		var ledge = _ledge(-1, case[1], case[2])
		ledge.rotation_degrees.z = case[3]
		await ticks(2)
		same([detector.find_ledge(), detector.get_rejection()], [null, case[0]])
		ledge.free()
	await ticks(2)
	same([detector.find_ledge(), detector.get_rejection()], [null, LedgeDetector.NO_WALL])
	solid("StaticBody", box(4, 2, 2), Vector3(0, 0, -1.6)).rotation_degrees.x = 45
	await ticks(2)
	same([detector.find_ledge(), detector.get_rejection()], [null, LedgeDetector.WALL_TILTED])


func test_a_thin_balcony_under_a_ceiling():
	var detector = _detector({show_debug = true})
	_ledge(1.95, 2.0)
	var ceiling = block(Vector3(-3, 3.85, -4), Vector3(3, 4, 3))
	await ticks(2)
	near(detector.find_ledge().edge_position, Vector3(0, 2, -0.5), 1e-3)
	ceiling.position.y -= 0.1
	await ticks(2)
	same(detector.find_ledge(), null)
	detector.clearance_height = 0
	check(detector.find_ledge() != null)


func test_a_railing_can_be_vaulted():
	var detector = _detector({allow_vault = true})
	_ledge(0, 1.0, 0.05)
	await ticks(2)
	same(detector.find_ledge().can_stand, false)
	detector.collision_mask = 2
	same(detector.find_ledge(), null)


func test_monitoring_a_rising_platform():
	var detector = _detector({monitoring = true})
	var platform = _ledge(-0.2, 0.2, 3, "AnimatableBody")
	var found = record(detector.ledge_found)
	var lost = record(detector.ledge_lost)
	for tick in 150:
		platform.position.y += 0.02
		await ticks()
	same([found.size(), lost.size()], [1, 1])
	near(found[0].height, 0.51, 0.02)
	platform.position.y = 1
	await ticks(3)
	detector.ledge_lost.connect(detector.find_ledge)
	detector.monitoring = false
	same([found.size(), lost.size()], [2, 2])


func test_absurd_settings_and_no_tree():
	var detector = _detector({max_height = 1e9, max_probe_depth = 1e9, probe_step = 0.005})
	_ledge(0, 1.0)
	await ticks(2)
	detector.find_ledge()
	detector.max_height = 0.1
	contains(detector.get_setup_warnings(), "min_height is above max_height")
	detector.get_parent().remove_child(detector)
	expect_message("Ledge: find_ledge needs the node to be in the tree")
	same([detector.find_ledge(), detector.find_ledge()], [null, null])
	detector.free()
