extends "tiles.gd"
## Set-ups that are common in 2D games, and easy to get wrong.

const ROOMS = ["###########", "#         #", "######### #", "#         #", "###########"]
const FEET = Vector2(0, 32)


func _body(feet, kind = CharacterBody2D, offset = FEET):
	var body = add(kind.new(), self, {position = feet - offset})
	add(CollisionShape2D.new(), body, {shape = circle(8), position = offset})
	return body


func test_it_makes_for_the_feet_of_a_target_by_a_wall_and_comes_home_to_its_own():
	layer_of(ROOMS)
	await start()
	var player = _body(Vector2(48, 104.1))
	for is_flanking in [false, true]:
		var body = _body(Vector2(176, 48))
		var agent = add(PursuitAgent2D.new(), body, {turn_mode = PursuitAgent2D.NONE})
		var mover = add(FlankTactic2D.new(), body) if is_flanking else agent
		mover.target = player
		await until(mover.is_target_reached)
		near(body.position + FEET, Vector2(72, 110), 16)
		mover.stop()
		agent.stop_distance = 1
		agent.return_home()
		await until(agent.is_target_reached)
		near(body.position + FEET, Vector2(176, 48), 1.5)
		body.free()


func test_an_animatable_body_is_no_wall_to_itself():
	layer_of(ROOMS)
	await start()
	var body = _body(Vector2(48, 48), AnimatableBody2D, Vector2.ZERO)
	var agent = add(PursuitAgent2D.new(), body, {target_position = Vector2(48, 112)})
	check(await until(agent.is_target_reached) < 8)
	check(agent.get_search_count() < 5, agent.get_search_count())


func test_a_door_that_lies_along_its_passage_warns():
	layer_of(ROOMS)
	add(PursuitDoor2D.new(), self, {position = Vector2(304, 80)})
	add(PursuitDoor2D.new(), self, {position = Vector2(100, 48), rotation = PI / 2})
	add(PursuitDoor2D.new(), self, {position = Vector2(180, 112), name = "Wrong"})
	expect_message("Wrong: rotation leaves it along the passage")
	await start()
	await ticks(2)


func test_an_arena_of_boundaries_is_meshed_to_its_edges():
	for way in [Vector2.LEFT, Vector2.RIGHT, Vector2.UP, Vector2.DOWN]:
		var shape = WorldBoundaryShape2D.new()
		shape.normal = way
		shape.distance = -1000
		solid(shape, Vector2.ZERO)
	await start()
	near(map.get_closest_point(Vector2(2000, 2000)), Vector2(988, 988), 1)


func test_light_falls_on_the_body_and_not_its_drop_shadow():
	var player = add(Node2D.new(), self)
	add(Polygon2D.new(), player, {light_mask = 0})
	add(Polygon2D.new(), player, {light_mask = 2, visible = false})
	add(Polygon2D.new(), player)
	var target = add(PerceptionTarget.new(), player)
	var image = Image.create(8, 8, false, Image.FORMAT_RGBA8)
	image.fill(Color.WHITE)
	add(PointLight2D.new(), self, {texture = ImageTexture.create_from_image(image), energy = 0.5})
	await ticks(2)
	near(target.get_light_level(), 0.6, 0.01)
	target.shadow_source = PerceptionTarget.RENDERED
	await ticks(2)
	same(target.get_light_level(), 1.0, "nothing darkens the canvas")


func test_a_thick_wall_is_one_wall_to_a_noise_when_each_tile_is_a_body():
	var layer = layer_of(["", "  ####  ", "  ####  ", "  ####  "])
	# Before Godot 4.5 there are no quadrants, and that is always so.
	layer.set("physics_quadrant_size", 1)
	var ear = add(HearingDetector2D.new(), self, {position = cell(0, 2)})
	var heard = []
	ear.noise_heard.connect(func(_at, loudness, _who, _tag): heard.append(loudness))
	await ticks(3)
	ProwlServer.make_noise_at(layer, cell(8, 2), 1024.0)
	near(heard[0], 0.5, 0.01, "256 px of a radius that is halved once")
