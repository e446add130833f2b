extends "../support/stage_3d.gd"
## The wall's face is at z = -0.55.

const TICK := 1.0 / 60.0
const STEP := 0.025

var body
var climber


func _begin(place = Vector3(0, 3, 0)):
	body = character(0, 0)
	body.position = place
	climber = add(VineClimber.new(), body, {name = "Vines", show_debug = true})
	await ticks(2)


func _patch(low, high, kind = "StaticBody"):
	var patch = block(Vector3(low.x, low.y, -0.75), Vector3(high.x, high.y, -0.55), kind)
	patch.add_to_group("climbable")
	return patch


func _climb(input, count):
	for tick in count:
		climber.climb(input, TICK)
		await ticks()


func _rays_in(work):
	var before = Performance.get_custom_monitor("Prowl/engine_rays")
	work.call()
	return int(Performance.get_custom_monitor("Prowl/engine_rays") - before)


func test_eight_directions_at_each_edge_and_corner():
	_patch(Vector2(-2, 0), Vector2(2, 6))
	await _begin()
	for place in 9:
		var edge = Vector2(place % 3 - 1, place / 3 - 1)
		body.position = Vector3(edge.x * 1.699, 2.1 + edge.y * 2.299, 0)
		for way in 9:
			var input = Vector2(way % 3 - 1, way / 3 - 1)
			var free = Vector2(
				0 if input.x == edge.x else input.x, 0 if input.y == edge.y else input.y
			)
			var expected = Vector3(free.x, free.y, 0).normalized() * STEP
			near(climber.resolve_move(input, TICK), expected, 1e-5, "%s at %s" % [input, edge])


func test_rays_are_spared():
	_patch(Vector2(-2, 0), Vector2(2, 6))
	await _begin()
	same(_rays_in(climber.resolve_move.bind(Vector2(0, 1), TICK)), 4, "two limbs")
	same(_rays_in(climber.resolve_move.bind(Vector2(-1, 1), TICK)), 6, "three limbs")
	body.position.x = -1.699
	same(
		_rays_in(climber.resolve_move.bind(Vector2(-1, 0), TICK)), 2, "one miss, and one for areas"
	)


func test_a_gap_stops_any_step_and_the_ends_fire_once():
	_patch(Vector2(-2, 2), Vector2(2, 6))
	_patch(Vector2(-2, 6.1), Vector2(2, 20))
	await _begin()
	var tops = record(climber.top_reached)
	var bottoms = record(climber.bottom_reached)
	near(climber.resolve_move(Vector2(0, 1), 5.0), Vector3(0, 1.385, 0), 0.016)
	await _climb(Vector2(0, 1), 100)
	near(body.position, Vector3(0, 4.39, 0), 0.02)
	same(tops.size(), 2, "for the long step, and then for the climb")
	await _climb(Vector2(0, -1), 150)
	near(body.position.y, 1.81, 0.02)
	same([tops.size(), bottoms.size()], [2, 1])


func test_a_pipe_stops_any_step_and_is_not_the_top():
	for depth in [-0.5, 0.0]:
		var things = [
			_patch(Vector2(-2, 0), Vector2(2, 20)),
			block(Vector3(-3, 6, depth - 0.02), Vector3(3, 6.04, depth + 0.02)),
		]
		await _begin()
		var tops = record(climber.top_reached)
		near(climber.resolve_move(Vector2(0, 1), 1e6).y, 1.385, 0.016)
		body.position.y = 4.39
		near(
			climber.resolve_move(Vector2(1, 1), TICK), Vector3(STEP, 0, 0), 1e-5, "it slides along"
		)
		same(tops, [])
		for thing in things + [body]:
			thing.free()


func test_an_obstacle_between_the_limbs():
	_patch(Vector2(-2, 0), Vector2(2, 20))
	block(Vector3(-0.05, 4.61, -0.55), Vector3(0.05, 5, 0.1))
	await _begin()
	same(climber.resolve_move(Vector2(0, 1), TICK), Vector3.ZERO)


func test_an_area_laid_over_a_wall():
	block(Vector3(-9, 0, -2), Vector3(9, 20, -0.55))
	block(Vector3(-9, 0, -0.3), Vector3(9, 20, -0.2), "Area")
	await _begin()
	check(not climber.is_on_vine())
	same(climber.get_limb_target(VineClimber.Limb.LEFT_HAND).origin, Vector3.INF)
	for front in [-0.55, -0.5, 0.5]:
		var area = block(Vector3(-1, 0, -0.7), Vector3(1, 6, front), "Area")
		area.add_to_group("climbable")
		await ticks(2)
		check(climber.is_on_vine())
		var target = climber.get_limb_target(VineClimber.Limb.RIGHT_FOOT)
		near(target.origin, Vector3(0.2, 3.2, -0.55), 1e-3)
		near(target.basis.z, Vector3.BACK, 1e-3)
		near(climber.resolve_move(Vector2(1, 0), 1.0).x, 0.685, 0.016)
		area.free()


func test_round_a_trunk():
	var shape = CylinderShape3D.new()
	shape.radius = 0.6
	shape.height = 20
	solid("StaticBody", shape, Vector3.ZERO).add_to_group("climbable")
	await _begin(Vector3(0, 3, 1.3))
	await _climb(Vector2.ZERO, 20)
	var swept = 0.0
	for tick in 320:
		var before = Vector2(body.position.x, body.position.z)
		await _climb(Vector2(1, 0), 1)
		swept += before.angle_to(Vector2(body.position.x, body.position.z))
	near(swept, -320 * STEP / 1.15, 0.1)
	near(Vector2(body.position.x, body.position.z).length(), 1.15, 0.02)
	near(body.basis.z, body.position.slide(Vector3.UP).normalized(), 0.05)


func test_the_floor_is_the_bottom():
	ground()
	_patch(Vector2(-2, -5), Vector2(2, 6))
	await _begin(Vector3(0, 0.5, 0))
	var bottoms = record(climber.bottom_reached)
	climber.bottom_reached.connect(climber.is_on_vine)
	await _climb(Vector2(0, -1), 60)
	near(body.position.y, 0.0, 0.01)
	same(bottoms.size(), 1)


func test_bad_input():
	await _begin()
	expect_message("/Vines: climb needs a finite input")
	expect_message("/Vines: get_limb_target needs a value of VineClimber.Limb")
	expect_message("/Vines: left_hand cannot be NaN")
	for again in 2:
		same(climber.climb(Vector2(NAN, 0), TICK), Vector3.ZERO)
		same(climber.get_limb_target(9).origin, Vector3.INF)
		climber.left_hand = Vector3.INF
