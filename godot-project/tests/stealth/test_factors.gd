extends "../support/stage.gd"
## The target has one sample point, level with the eye and 10 m ahead.

var eye
var target
var perception


func _begin():
	eye = guard({sample_offsets = [at(0, 0, 1.6)]})
	target = player(0, 10)
	perception = add(PerceptionTarget.new(), target)
	await sees(eye, [target])


func _line(from, to):
	var curve = Curve.new()
	curve.add_point(Vector2(0, from), 0, to - from)
	curve.add_point(Vector2(1, to), to - from, 0)
	return curve


func test_visibility_teams_and_observers():
	await _begin()
	same(perception.get_observers(), [eye])
	perception.visibility = 0.04
	await sees(eye, [])
	same([eye.explain(target), perception.get_observers()], ["too faint, visibility 0.04", []])
	perception.visibility = 0.5
	await sees(eye, [target])
	var alert = add(AlertSystem.new(), self, {detectors = [eye], scale_by_visibility = true})
	await seconds(1)
	near(alert.suspicion_level, 15.0, 0.01)
	eye.team = "red"
	await sees(eye, [target])
	perception.team = "red"
	await sees(eye, [])


func test_sample_points_replace_the_automatic_ones():
	await _begin()
	eye.sample_offsets = []
	wall(0, 5, 2)
	await sees(eye, [])
	perception.sample_points = [add(make("Marker"), target, {position = at(4, 0, 1)})]
	await sees(eye, [target])


func test_curves():
	await _begin()
	eye.distance_falloff = _line(1, 0.25)
	near(eye.get_visibility(target), 0.5, 1e-3, "two thirds of the way from 1 to 0.25")
	eye.angle_falloff = _line(1, 0)
	turn_right(eye, 15)
	near(eye.get_visibility(target), 0.5 * 0.75, 1e-3)
	contains(eye.explain(target), "distance 0.50, angle 0.75")


func test_smoke_by_its_thickness():
	await _begin()
	var smoke = prowl("ConcealmentVolume")
	smoke.density = 0.5 / metre
	add(make("CollisionShape"), smoke, {shape = box(4, 2, 9)})
	add(smoke, self, {position = at(0, 5, 1.6)})
	near(eye.get_visibility(target), exp(-1.0), 1e-3)
	add(make("CollisionShape"), smoke, {shape = ball(1.5)})
	near(eye.get_visibility(target), exp(-1.5), 1e-3, "overlapping shapes count once")
	smoke.position = at(0, 10, 1.6)
	near(eye.get_visibility(target), exp(-0.75), 1e-3, "from inside")
	smoke.density *= 10
	await sees(eye, [])
	eye.near_range = 11 * metre
	await sees(eye, [target])


func test_light_falloff_and_shadow():
	await _begin()
	perception.affected_by_light = true
	near(eye.get_visibility(target), 0.1, 1e-4)
	var lamp = OmniLight3D.new() if is_3d else PointLight2D.new()
	if is_3d:
		lamp.omni_range = 8
	else:
		var image = Image.create(320, 320, false, Image.FORMAT_RGBA8)
		image.fill(Color(1, 1, 1, 0.4))
		lamp.texture = ImageTexture.create_from_image(image)
		lamp.energy = 1.25
	add(lamp, self, {position = at(4, 10, 0.9)})
	near(perception.get_light_level(), 0.1 + (0.2197 if is_3d else 0.5), 1e-3)
	contains(eye.explain(target), "light 0.32" if is_3d else "light 0.60")
	wall(2, 10, 1)
	await ticks(2)
	near(perception.get_light_level(), 0.1, 1e-4)
	perception.shadow_mask = 2
	check(perception.get_light_level() > 0.3)
	perception.shadow_mask = 1
	if is_3d:
		add(DirectionalLight3D.new(), self, {light_energy = 0.5, rotation = Vector3(-PI / 2, 0, 0)})
		near(perception.get_light_level(), 0.6, 1e-4)
		solid("StaticBody", box(3, 3, 1), at(0, 10, 30))
		await ticks(2)
		near(perception.get_light_level(), 0.1, 1e-4)


func test_a_torch_gives_its_bearer_away_while_it_is_lit():
	await _begin()
	var torch = SpotLight3D.new() if is_3d else PointLight2D.new()
	if not is_3d:
		var image = Image.create(320, 320, false, Image.FORMAT_RGBA8)
		image.fill_rect(Rect2i(200, 0, 120, 320), Color.WHITE)
		torch.texture = ImageTexture.create_from_image(image)
	torch.set("light_energy" if is_3d else "energy", 0.5)
	add(torch, target, {position = at(0, 0.5, 1.5)})
	near(perception.get_light_level(), 0.6, 1e-4)
	torch.hide()
	near(perception.get_light_level(), 0.1, 1e-4)
	torch.show()
	torch.reparent(self)
	near(perception.get_light_level(), 0.1, 1e-4)


func test_the_ambient_light_of_a_3d_world_counts_if_it_is_brighter_than_the_targets_own():
	await _begin()
	var environment = Environment.new()
	environment.ambient_light_source = Environment.AMBIENT_SOURCE_COLOR
	environment.ambient_light_color = Color.WHITE
	add(WorldEnvironment.new(), self, {environment = environment})
	for pair in [[0.7, 0.7], [0.02, 0.1]]:
		environment.ambient_light_energy = pair[0]
		near(perception.get_light_level(), pair[1] if is_3d else 0.1, 1e-4)


func test_the_display_is_cut_by_a_wall():
	ground()
	await _begin()
	wall(0, 5, 100)
	var display = add(prowl("FovDisplay"), eye)
	await ticks(3)
	var points = Array(display.mesh.get_faces() if is_3d else display.polygon)
	near(
		points.map(func(point): return point.dot(at(0, 1).normalized())).max(),
		4.8 * metre,
		0.01 * metre
	)
	check(not is_3d or absf(points[0].y + 1.56) < 1e-3, "it lies on the ground")


func test_one_of_many_far_lamps_counts_once_it_has_come_near():
	await _begin()
	var lamps = []
	for index in 200:
		lamps.append(
			add(make("OmniLight" if is_3d else "PointLight"), self, {position = at(index, 900)})
		)
		lamps[-1].set("texture", PlaceholderTexture2D.new())
		lamps[-1].set("texture_scale", 200.0)
	near(perception.get_light_level(), 0.1, 1e-4)
	lamps[150].position = target.position + at(1, 0, 0.9)
	await ticks(4)
	check(perception.get_light_level() > 0.5)
