extends "../support/stage.gd"
## What a display shows, and when it builds its shape.


func variants():
	return ["3D", "2D"]


func _display(properties = {}):
	var eye = guard(properties.merged({detection_range = 10 * metre, fov_angle = 90.0}))
	return add(prowl("FovDisplay"), eye)


func _corners(display):
	if not is_3d:
		return Array(display.polygon)
	return Array(display.mesh.get_faces()) if display.mesh else []


func _reach(display, right, ahead):
	var way = at(right, ahead).normalized()
	return _corners(display).map(func(corner): return corner.dot(way)).max() / metre


## A cone near a flat convex shape or a 2D platform is built with engine rays, which can be counted.
func _force_engine_rays():
	if not is_3d:
		add(PursuitPlatform2D.new(), solid("AnimatableBody", box(1, 1, 1), at(-2, 4)))
		return
	var sheet = ConvexPolygonShape3D.new()
	sheet.points = [Vector3(-1, 0, 0), Vector3(1, 0, 0), Vector3(1, 3, 0), Vector3(-1, 3, 0)]
	solid("StaticBody", sheet, at(-1, 4))


func _rays():
	var rays = 0
	for tick in 10:
		await ticks()
		rays += Performance.get_custom_monitor("Prowl/engine_rays")
	return rays


func test_it_casts_nothing_while_all_in_its_reach_is_still():
	_force_engine_rays()
	var display = _display()
	var far = character(30, 0)
	await ticks(8)
	far.position = at(31, 0)
	same(await _rays(), 0, "rays while it is still")
	far.position = at(0, 3)
	check(await _rays() > 20, "a character has come into its reach")
	same(await _rays(), 0, "rays once all is still again")
	turn_right(display.get_parent(), 10)
	check(await _rays() > 20, "it has turned")


func test_it_follows_each_change_in_its_reach():
	ground()
	var display = _display()
	var far = character(30, 0)
	await ticks(8)
	var screen = wall(0, 5, 30)
	for edit in [
		[func(): pass, 4.8],
		[func(): screen.position += at(0, 2), 6.8],
		[func(): display.get_parent().get_parent().position = at(0, 1), 5.8],
		[func(): screen.get_node("Shape").disabled = true, 10.0],
		[func(): display.get_parent().detection_range = 4 * metre, 4.0],
	]:
		edit[0].call()
		await ticks(5)
		near(_reach(display, 0, 1), edit[1], 0.01)
	var corners = _corners(display)
	far.position = at(0, 3)
	await ticks(4)
	check(_corners(display) != corners, "a character casts no shadow")


func test_off_screen_it_is_not_built_until_some_viewport_sees_it():
	_force_engine_rays()
	var display = _display()
	var camera = add(make("Camera"), self, {position = at(0, 300)})
	await ticks(3)
	var corners = _corners(display)
	display.get_parent().detection_range = 5 * metre
	for tick in 3:
		turn_right(display.get_parent(), 10)
		same(await _rays(), 0)
	same(_corners(display), corners)
	var second = add(SubViewport.new(), self, {world_2d = get_viewport().world_2d})
	add(make("Camera"), second, {position = at(0, -5)})
	check(await _rays() > 20)
	near(_reach(display, 0, 1), 5.0, 0.01)
	second.free()
	camera.free()
	get_viewport().canvas_transform = Transform2D()


func test_a_headless_game_builds_no_cone_unless_it_asks():
	ProwlServer.headless_cones = false
	var display = _display()
	await ticks(10)
	same(_corners(display), [])
	ProwlServer.headless_cones = true
	await ticks(10)
	near(_reach(display, 0, 1), 10.0, 0.01)


func test_it_has_the_near_range_and_a_fade_and_starts_translucent():
	var display = _display({near_range = 2 * metre})
	await ticks(3)
	near(_reach(display, 0, -1), 2.0, 0.01)
	var uvs = display.mesh.surface_get_arrays(0)[Mesh.ARRAY_TEX_UV] if is_3d else display.uv
	var shares = {}
	for uv in uvs:
		shares[roundi(uv.x * 10)] = true
	same(shares.keys(), [0, 10, 2])
	var tint_of = func(node): return node.material_override.albedo_color if is_3d else node.color
	check(tint_of.call(display).a < 0.5)
	var eye = prowl("FovDetector")
	add(prowl("FovDisplay"), eye).owner = eye
	var saved = add(eye).get_child(0)
	check(saved.material_override == null if is_3d else saved.color == Color.WHITE)
