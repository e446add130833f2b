extends "../top_down/tiles.gd"
## Seeded rays through the 2D collision cache, by way of detectors, and through the engine.

const RAYS_PER_TICK := 200

var rng := RandomNumberGenerator.new()


func variants():
	return ["plain", "isometric", "with a map"]


func _spot(extent = 600.0):
	return Vector2(rng.randf_range(-1, 1), rng.randf_range(-1, 1)) * extent


func _body(kind, number):
	var cloud = Geometry2D.convex_hull(range(6).map(func(_index): return _spot(50))).slice(0, -1)
	var recipes = [
		[RectangleShape2D, {size = _spot(80).abs() + Vector2.ONE}],
		[CircleShape2D, {radius = rng.randf_range(4, 40)}],
		[CapsuleShape2D, {radius = 10, height = 70}],
		[SegmentShape2D, {a = _spot(60), b = _spot(60)}],
		[ConvexPolygonShape2D, {points = cloud}],
		[ConcavePolygonShape2D, {segments = range(6).map(func(_index): return _spot(50))}],
	]
	var recipe = recipes[number % recipes.size()]
	var shape = recipe[0].new()
	for key in recipe[1]:
		shape.set(key, recipe[1][key])
	var body = solid(shape, _spot(), kind)
	body.rotation = rng.randf() * TAU
	return body


func _engine_sees(from, to):
	var inset = from.direction_to(to) * 0.1
	var query = PhysicsRayQueryParameters2D.create(from + inset, to - inset, 1)
	return get_viewport().world_2d.direct_space_state.intersect_ray(query).is_empty()


## Whether the engine's own answer changes within half a pixel.
func _grazes(from, to):
	var answer = _engine_sees(from, to)
	return range(8).any(
		func(turn):
			var shift = Vector2.from_angle(turn * TAU / 8) * 0.5
			return _engine_sees(from + shift, to + shift) != answer
	)


func test_the_mirror_agrees_with_the_engine():
	rng.seed = 3
	ProwlServer.ground_scale = Vector2(1, 0.5 if variant == "isometric" else 1.0)
	add(SightAccelerator.new())
	var layer = layer_of([])
	for index in 150:
		paint(layer, Vector2i(_spot(18)), index % 5)
	for number in 42:
		_body(StaticBody2D, number).scale = [Vector2.ONE, Vector2(2, 2), Vector2(-1, 1)][
			number % 5 % 3
		]
	var walkers = range(6).map(func(number): return _body(CharacterBody2D, number))
	var raft = _body(AnimatableBody2D, 0)
	if variant == "with a map":
		add(PursuitPlatform2D.new(), raft)
		await start({floor_source = PursuitMap2D.NAVIGATION, cost_layer = &"kind"})
	var eyes = []
	for index in RAYS_PER_TICK:
		var settings = {
			fov_angle = 360, detection_range = 9999, update_interval = 0, occlusion_mask = 1
		}
		settings.merge({min_visible_time = 0, min_lost_time = 0, targets = [add(Node2D.new())]})
		eyes.append(add(FovDetector2D.new(), self, settings))
	var tally = {rays = 0, seen = 0, grazing = 0, wrong = 0, engine_rays = 0}
	for lap in 100:
		for eye in eyes:
			eye.position = _spot()
			eye.targets[0].position = eye.position + _spot(300)
		for walker_body in walkers:
			walker_body.position += _spot(20)
		paint(layer, Vector2i(_spot(18)), FLOOR)
		await ticks(3)
		tally.engine_rays += Performance.get_custom_monitor("Prowl/engine_rays")
		for eye in eyes:
			var ends = [eye.position, eye.targets[0].position]
			var seen = eye.is_target_visible(eye.targets[0])
			tally.rays += 1
			tally.seen += int(seen)
			if seen != _engine_sees(ends[0], ends[1]):
				tally["grazing" if _grazes(ends[0], ends[1]) else "wrong"] += 1
	print(tally)
	same([tally.rays, tally.wrong], [20000, 0])
	check(tally.seen > 4000 and tally.seen < 16000, "both answers are common")
	check(tally.engine_rays < 5000, "the mirror settles most rays itself")
