extends "../support/stage_3d.gd"
## Vines and ledges that move, and their corners.

const TICK := 1.0 / 60


## An L of two blocks: an outer corner at x = 2, then an inner one at z = -3.5.
func _walls(height):
	var walls = add(Node3D.new())
	block(Vector3(-2, -3, -6), Vector3(2, height, -0.5), "StaticBody", walls)
	block(Vector3(2, -3, -6), Vector3(6, height, -3.5), "StaticBody", walls)
	for piece in walls.get_children():
		piece.add_to_group("climbable")
	return walls


func _hanger(type):
	var body = character(0, 0)
	return [body, add(type.new(), add(Node3D.new(), body))]


func _goes_round_and_back(body, move):
	await ticks(2)
	var facings = []
	for side in [1.0, -1.0]:
		while facings.size() < (1 if side > 0 else 2) * 560:
			var before = body.position
			check(move.call(side), "it let go at %s" % before)
			near(body.position, before, 0.06)
			facings.append(roundi(body.rotation_degrees.y))
			await ticks()
		var end = Vector3(5.7, 0, -2.97) if side > 0 else Vector3(-1.7, 0, 0.03)
		if side > 0:
			near(body.position, end, 0.5)
	check(facings.max() >= 89, facings.max())


func test_a_climber_goes_round_corners():
	_walls(5)
	var pair = _hanger(VineClimber)
	pair[1].climb_speed = 1.0
	var move = func(side):
		pair[1].climb(Vector2(side, 0), TICK)
		return pair[1].is_on_vine()
	await _goes_round_and_back(pair[0], move)


func test_a_shimmy_goes_round_corners():
	_walls(2)
	var pair = _hanger(LedgeDetector)
	await _goes_round_and_back(pair[0], func(side): return pair[1].shimmy(side, TICK) != null)


func test_both_move_with_their_wall_until_it_goes():
	for type in [VineClimber, LedgeDetector]:
		var walls = _walls(2)
		var pair = _hanger(type)
		var method = "climb" if type == VineClimber else "shimmy"
		await ticks(2)
		for tick in 120:
			pair[1].call(method, Vector2.ZERO, TICK)
			walls.position += Vector3(0.02, 0.01, -0.02)
			walls.rotate_y(0.005)
			await ticks()
		near(walls.to_local(pair[0].position), Vector3.ZERO, 0.1)
		near(pair[0].rotation.y, 0.6, 0.02)
		walls.free()
		await ticks()
		check(not pair[1].call(method, Vector2.RIGHT, TICK))
		pair[0].free()
