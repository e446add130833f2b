extends "../support/stage.gd"
## What a map tells a script between a call for a bake and the end of that bake.

var map


func variants():
	return ["3D", "2D", "side 2D"]


func _enter_tree():
	ProwlServer.deterministic = true


func _exit_tree():
	ProwlServer.deterministic = false


func _is_side_view():
	return "side" in variant


## The floor of a side view is 2 m to the right, which on the screen is below.
func _start():
	if is_3d:
		solid("StaticBody", box(30, 30, 1), at(0, 0, -0.5))
	else:
		solid("StaticBody", box(1, 30, 1), at(2.5, 0))
	map = add(PlatformerMap2D.new() if _is_side_view() else prowl("PursuitMap"))
	map.collision_mask = 1
	await _settle()


func _settle():
	check(map.is_baking(), "it is not baking")
	await until(func(): return not map.is_baking(), 10.0, "the end of the bake")


func _everywhere():
	if is_3d:
		return AABB(-Vector3.ONE * 20, Vector3.ONE * 40)
	return Rect2(-Vector2.ONE * 20 * metre, Vector2.ONE * 40 * metre)


func _is_straight():
	return map.find_path(at(1, -5), at(1, 5)).points.size() == 2


func test_a_script_that_waits_after_invalidate_gets_a_fresh_path():
	var barrier = wall(1, 0, 2.0)
	barrier.collision_layer = 0
	await _start()
	var baked = record(map.baked)
	for layer in [1, 0]:
		same(_is_straight(), layer == 1, "the path before")
		barrier.collision_layer = layer
		map.invalidate(_everywhere())
		await _settle()
		same(_is_straight(), layer == 0, "the path after")
	same([baked, map.is_ready()], [[], true])


func test_a_script_that_waits_after_a_new_mask_gets_a_fresh_path():
	wall(1, 0, 2.0).collision_layer = 2
	await _start()
	check(_is_straight())
	map.collision_mask = 3
	await _settle()
	check(not _is_straight())


func test_moving_a_map_moves_its_bounds_and_so_starts_a_bake():
	await _start()
	if _is_side_view():
		map.position += at(0, 1)
		return check(not map.is_baking(), "a side view has no bounds to move")
	map.bake_bounds = _everywhere().grow(-14 * metre)
	await _settle()
	map.position = at(0, 1.5)
	await _settle()
	near(map.get_closest_point(at(0, 6.5)), at(0, 6.5), 0.25 * metre)


func test_get_bake_never_gives_less_than_the_level_in_silence():
	var barrier = wall(1, 0, 2.0)
	await _start()
	if _is_side_view():
		map.run_speed *= 1.1
		expect_message("get_bake was called while the map was baking")
		return same(map.get_bake(), null)
	var whole = map.get_bake().get_tile_count()
	check(whole > 0)
	map.agent_radius *= 1.1
	expect_message("get_bake was called while tiles were missing")
	var given = []
	while map.is_baking():
		given.append(map.get_bake())
		await ticks()
	check(given.size() > 1 and given.all(func(bake): return bake == null), str(given))
	same(map.get_bake().get_tile_count(), whole)
	barrier.position += at(0, 1)
	map.invalidate(_everywhere())
	expect_message("get_bake was called while tiles were being baked")
	same(map.get_bake().get_tile_count(), whole)
