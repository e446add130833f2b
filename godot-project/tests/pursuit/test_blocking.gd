extends "../movement/indoors.gd"
## `would_block` is judged by placing each obstacle, and asking for a path.

const ENDS := [Vector3(-9, 0, -9), Vector3(9, 0, 9)]
## Metres by which the bake's rounding may make an obstacle seem larger or smaller.
const ROUNDING := 0.2

var _rng := RandomNumberGenerator.new()


func variants():
	return ["", "plane"]


func _would_block(box):
	if not is_plane:
		return map.would_block(box, ENDS[0], ENDS[1])
	var rect = Rect2(Twin.to_2d(box.position), Twin.to_2d(box.size))
	return map.real.would_block(rect, Twin.to_2d(ENDS[0]), Twin.to_2d(ENDS[1]))


func _has_way():
	var path = map.find_path(ENDS[0], ENDS[1])
	var gap_to = func(end): return ((path.points[-end] - ENDS[end]) * Vector3(1, 0, 1)).length()
	var is_complete = path.status == PursuitPath.COMPLETE and path.points[0].y < 1
	return is_complete and gap_to.call(0) < 0.01 and gap_to.call(1) < 0.01


## Builds mazes as a player does: an obstacle stays unless it cuts the way. Returns how many cut it,
## and those of which the map had said otherwise.
func _play(next_box):
	flat(12)
	await bake()
	var towers = []
	var cuts = 0
	var wrong = []
	for attempt in size_for(240, 1000):
		if attempt % 60 == 0:
			towers.map(func(tower): Twin.to_2d(tower).free())
			towers.clear()
			await _catch_up()
		var box = next_box.call()
		var answer = _would_block(box)
		towers.append(block(box.position, box.end))
		await _catch_up()
		var is_cut = not _has_way()
		if is_cut != answer:
			# A box that is a little larger or smaller has to bear the answer out.
			await _replace_last(towers, box.grow(ROUNDING if answer else -ROUNDING))
			wrong.append({box = box, is_close = _has_way() != answer})
			await _replace_last(towers, box)
		if is_cut:
			cuts += 1
			Twin.to_2d(towers.pop_back()).free()
			await _catch_up()
	print("%s: %d cut the way, and %d answers were wrong" % [variant, cuts, wrong.size()])
	check(cuts > 10, cuts)
	return wrong


func _replace_last(towers, box):
	Twin.to_2d(towers.pop_back()).free()
	towers.append(block(box.position, box.end))
	await _catch_up()


func _catch_up():
	await ticks(2)
	await settle()


func test_it_is_exact_for_towers_on_a_grid():
	_rng.seed = 1
	var tower = func():
		var corner = Vector3(_rng.randi_range(-6, 5), 0, _rng.randi_range(-6, 5)) * 2
		return AABB(corner, Vector3(2, 3, 2) + [Vector3.RIGHT, Vector3.BACK][_rng.randi() % 2] * 2)
	same(await _play(tower), [])


func test_it_differs_for_any_box_only_within_the_rounding_of_the_bake():
	_rng.seed = 2
	var any_box = func():
		var size = Vector3(_rng.randf_range(0.5, 5), 3, _rng.randf_range(0.5, 5))
		return AABB(Vector3(_rng.randf_range(-14, 11), 0, _rng.randf_range(-14, 11)), size)
	same((await _play(any_box)).filter(func(answer): return not answer.is_close), [])


func test_an_endless_floor_is_open_where_nobody_has_been():
	var endless = PursuitMap2D.new()
	add_child(endless)
	await until(func(): return endless.is_ready() and not endless.is_baking())
	var ends = [Vector2(-3000, 0), Vector2(3000, 0)]
	check(not endless.would_block(Rect2(0, 200, 32, 32), ends[0], ends[1]))
	check(endless.would_block(Rect2(2990, -10, 32, 32), ends[0], ends[1]))
