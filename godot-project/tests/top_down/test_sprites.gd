extends "tiles.gd"
## How a 2D mover shows the way that it faces.


func variants():
	return ["PursuitAgent2D", "FlankTactic2D", "led"]


func _mover(properties):
	var agent = walker(Vector2.ZERO)
	if variant == "PursuitAgent2D":
		for key in properties:
			agent.set(key, properties[key])
		return agent
	agent.enabled = variant == "led"
	return add(FlankTactic2D.new(), agent.get_parent(), properties.merged({flank_strength = 0.0}))


func _go(mover, way):
	mover.target_position = place_of(mover) + way * 100
	await ticks()
	await until(mover.is_target_reached, 2)


func test_each_new_direction_is_told_once_and_nothing_turns():
	await start()
	var mover = _mover({turn_mode = PursuitAgent2D.NONE, facing_directions = 4})
	var told = record(mover.facing_changed)
	for way in [Vector2.RIGHT, Vector2.LEFT, Vector2.DOWN, Vector2.UP, Vector2.RIGHT]:
		await _go(mover, way)
	same([told, mover.get_facing_index(), mover.get_parent().rotation], [[2, 1, 3, 0], 0, 0.0])
	for step in 4:
		await _go(mover, Vector2.from_angle(PI / 4 + (0.1 if step % 2 else -0.1)))
	same(told.size(), 4, "along a diagonal")
	await ticks(2)
	same(mover.get_parent().velocity, Vector2.ZERO)
	expect_message("facing_directions takes one of [0, 2, 4, 8], not 3")
	mover.facing_directions = 3


func test_it_mirrors_its_sprite_or_its_body():
	await start()
	for has_sprite in [true, false]:
		var mover = _mover({turn_mode = PursuitAgent2D.FLIP_X})
		var body = mover.get_parent()
		var shown = add(Sprite2D.new(), body, {scale = Vector2(2, 2)}) if has_sprite else body
		mover.turn_node = shown
		var sides = []
		for way in [Vector2.LEFT, Vector2.UP, Vector2.RIGHT, Vector2.DOWN, Vector2(-1, 1)]:
			await _go(mover, way)
			sides.append(signf(shown.global_transform.x.x))
			near(shown.global_transform.y.normalized(), Vector2.DOWN, 1e-4)
		same(sides, [-1.0, -1.0, 1.0, 1.0, -1.0])
		check(not has_sprite or shown.scale == Vector2(-2, 2) and body.rotation == 0)
		body.free()


func test_on_squashed_ground_speed_and_distance_are_true_and_nothing_is_skewed():
	await start({bake_bounds = Rect2(-900, -900, 1800, 1800)})
	var mover = _mover({target_position = Vector2(300, 200)})
	ProwlServer.ground_scale = Vector2(1, 0.5)
	same(mover.target_position, Vector2(300, 200))
	await until(func(): return place_of(mover).x > 3)
	near(await until(mover.is_target_reached), (500 - 32 - 5) / 150.0, 0.04)
	var body = mover.get_parent()
	near(Vector3(body.rotation, body.skew, body.scale.y), Vector3(atan2(2, 3), 0, 1), 1e-3)
