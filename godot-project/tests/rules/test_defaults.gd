extends "../support/case.gd"

const SIGHT := {
	enabled = true,
	lose_range = 0.0,
	near_range = 0.0,
	target_group = &"player",
	targets = [],
	target_mask = 0,
	occlusion_enabled = true,
	occlusion_mask = 0xFFFFFFFF,
	update_interval = 0.1,
	show_debug = false,
	log_debug = false,
}
const FLANK := {
	enabled = true,
	target = null,
	flank_strength = 1.0,
	flank_side = FlankTactic.FlankSide.RIGHT,
	auto_rotate = true,
	face_target = false,
	rotation_lerp = 0.2,
	move_parent = true,
	show_debug = false,
	log_debug = false,
}


func _has_defaults(node, shared, own):
	var expected = shared.merged(own)
	for key in expected:
		same(node.get(key), expected[key], "%s.%s" % [node.get_class(), key])
	node.free()


func test_sight():
	var in_3d = {fov_angle = 120.0, vertical_fov_angle = 0.0, detection_range = 15.0}
	_has_defaults(FovDetector.new(), SIGHT, in_3d.merged({min_visible_time = 0, min_lost_time = 0}))
	var in_2d = {fov_angle = 90, detection_range = 300, min_visible_time = 0.2, min_lost_time = 0.2}
	_has_defaults(FovDetector2D.new(), SIGHT, in_2d)


func test_flank():
	var in_3d = {move_speed = 3, stop_distance = 1, use_model_front = false, apply_gravity = true}
	_has_defaults(FlankTactic.new(), FLANK, in_3d)
	_has_defaults(FlankTactic2D.new(), FLANK, {move_speed = 150, stop_distance = 32})


func test_alert():
	var rates = {suspicion_rate = 30, suspicion_decay = 15, alert_threshold = 100}
	var rest = {alert_hold_time = 0, detectors = [], suspicion_level = 0, current_state = 0}
	_has_defaults(AlertSystem.new(), rates, rest)


func test_guards():
	var body = {role = ProwlGuard.MELEE, walk_speed = 0, run_speed = 0, attack_range = 0}
	var times = {look_time = 1.5, search_time = 20, caution_time = 60, route = null, squad = null}
	_has_defaults(ProwlGuard.new(), body, times)
	_has_defaults(ProwlRoute.new(), {order = ProwlRoute.LOOP}, {})
	_has_defaults(ProwlWaypoint.new(), {wait_time = 0, look_around = 0, tag = &""}, {})
	var noticing = {per_target = false, instant_alert_range = 0, noise_weights = {}}
	_has_defaults(AlertSystem.new(), noticing, {})
	_has_defaults(
		PerceptionTarget.new(), {priority = 0, suspicion_scale = 1}, {is_evidence = false}
	)
	_has_defaults(AlertSquad.new(), {max_attackers = 0}, {})


func test_hordes():
	var shared = {targets = [], speed_variation = 0.1, max_threads = 0, auto_rotate = true}
	shared.merge({map = null, profile = null, multimesh = null, max_health = 1})
	_has_defaults(PursuitHorde.new(), shared, {move_speed = 3, radius = 0.3, stop_distance = 1})
	_has_defaults(PursuitHorde2D.new(), shared, {move_speed = 100, radius = 8, stop_distance = 24})


func test_action_games_in_2d():
	_has_defaults(PursuitHorde2D.new(), {turn_mode = PursuitHorde2D.ROTATE, y_sort = false}, {})
	var legs = {
		fall_gravity_scale = 1, ground_acceleration = 0, air_acceleration = 0, air_jumps = 0
	}
	_has_defaults(PlatformerMap2D.new(), legs, {max_step = 4, hazard_mask = 0, baked_data = null})


func test_enums_and_inferred_types():
	var alert := AlertSystem.new()
	var eye := FovDetector2D.new()
	var state: AlertSystem.AlertState = alert.current_state
	var place := eye.get_last_seen_position(alert)
	var seen := eye.get_visible_targets()
	same([state, place, seen], [AlertSystem.AlertState.UNAWARE, Vector2.INF, []])
	same([AlertSystem.AlertState.ALERT, FlankTactic2D.FlankSide.LEFT], [2, -1])
	alert.free()
	eye.free()


func test_a_bad_value_in_a_scene_names_the_node_once_it_has_a_name():
	var eye = FovDetector.new()
	expect_message("/root/Test/Eye: fov_angle cannot be below 0, so -5 was clamped")
	expect_message("/root/Test/Eye: sample_offsets cannot hold a NaN")
	expect_message("/root/Test/Eye: targets takes Node3D nodes")
	add(eye, self, {fov_angle = -5, sample_offsets = [Vector3(NAN, 0, 0)], targets = [self]})
	eye.name = "Eye"
	await ticks(2)
	same([eye.fov_angle, eye.sample_offsets.size(), eye.targets], [0.0, 0, []])
