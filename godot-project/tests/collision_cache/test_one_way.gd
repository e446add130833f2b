extends "../side_view/terrace.gd"
## One-way platforms that are not tiles of a TileMapLayer, or do not face the usual way.

## It answers as a body does from Godot 4.7 on.
const DIRECTED_BODY := """extends StaticBody2D
var direction := Vector2.DOWN
func get_shape_owner_one_way_collision_direction(_owner_id):
	return direction
"""


func variants():
	return ["engine", "accelerated"]


## The agent is short enough to stand under a tile that it can jump onto.
func _lay_floor():
	lay(["", "", "", "", "", "", "", "############"], {agent_size = Vector2(16, 24)})
	if variant == "accelerated":
		add(SightAccelerator.new(), level)


## A one-way platform in one layer of the old TileMap node, and a solid one beside it in another.
func _lay_tile_map():
	_lay_floor()
	var tiles = add(ClassDB.instantiate("TileMap"), level, {tile_set = tile_set(cell)})
	tiles.add_layer(1)
	for x in range(0, 4):
		tiles.set_cell(1, Vector2i(x, 5), 0, Vector2i(OUTLINES.keys().find("="), 0))
		tiles.set_cell(0, Vector2i(x + 6, 5), 0, Vector2i.ZERO)
	await settle()
	return tiles


func _eye_over(x):
	var settings = {position = at(x, 1), rotation = PI / 2, min_visible_time = 0}
	var eye = add(FovDetector2D.new(), level, settings)
	eye.targets = [character(at(x, 9))]
	return eye


func test_an_eye_sees_through_the_one_way_tiles_of_a_tile_map():
	await _lay_tile_map()
	layer.clear()
	var eyes = [_eye_over(1), _eye_over(7)]
	var seen = func(): return eyes.map(func(eye): return eye.get_visible_targets().size())
	await seconds(0.3)
	same(seen.call(), [0, 0])
	eyes.map(func(eye): eye.one_way_blocks_sight = false)
	await seconds(0.3)
	same(seen.call(), [1, 0])


func test_an_agent_jumps_up_through_the_one_way_tiles_of_a_tile_map():
	await _lay_tile_map()
	check(_leads_straight_up(at(1.5, 6), at(1.5, 4)))
	check(not _leads_straight_up(at(7.5, 6), at(7.5, 4)))


func test_a_ledge_is_found_on_a_tile_map():
	var tiles = await _lay_tile_map()
	var body = character(Vector2(6 * cell - 16, 7 * cell))
	var detector = add(LedgeDetector2D.new(), body, {clearance_height = 48})
	await ticks(2)
	var hit = detector.find_ledge()
	near(hit.edge_position, Vector2(6, 5) * cell, 0.5)
	same(hit.collider, tiles)


func test_a_platform_faces_against_its_one_way_direction():
	_lay_floor()
	var body = slab("StaticBody2D", Vector2(300, 8), at(5.5, 4), true)
	var shape = body.get_child(0)
	var has_property = "one_way_collision_direction" in shape
	if not has_property:
		var script = GDScript.new()
		script.source_code = DIRECTED_BODY
		script.reload()
		body.set_script(script)
	# Each is the shape's turn, its direction, and whether that comes to straight down.
	var cases = [[0, Vector2.UP, false], [PI, Vector2.UP, true], [PI, Vector2.DOWN, false]]
	for case in cases + [[0, Vector2.RIGHT, false], [0, Vector2.DOWN, true]]:
		shape.rotation = case[0]
		if has_property:
			shape.set("one_way_collision_direction", case[1])
		else:
			body.set("direction", case[1])
		await settle()
		same(_leads_straight_up(at(5.5, 6), at(5.5, 4)), case[2], "the way up for %s" % [case])


func _leads_straight_up(from, to):
	var path = map.find_path(from, to)
	var is_over_start = func(point): return absf(point.x - from.x) < cell
	return path.status == PursuitPath2D.COMPLETE and Array(path.points).all(is_over_start)
