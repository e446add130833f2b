extends "terrace.gd"

const Landscape := preload("landscape.gd")
const LEGS := {air_jumps = 1, air_acceleration = 900, fall_gravity_scale = 1.5}


func _paths():
	var paths = []
	for x in range(2, 42, 3):
		for y in range(3, 24, 4):
			var path = map.find_path(at(2, 20), at(x, y))
			paths.append([path.status, path.points, path.cost])
	return paths


func test_a_saved_bake_gives_the_same_ways_and_follows_a_level_that_has_changed():
	var rows = Landscape.new(3).rows
	await build(rows, LEGS)
	var legs = LEGS.merged({baked_data = map.get_bake()})
	var fresh = _paths()
	await build(rows, legs)
	same(map.get_statistics().tiles_loaded, map.get_statistics().floors)
	check(_paths() == fresh, "the ways differ")
	await goes(runner(at(2, 20)), map.find_path(at(2, 20), at(30, 8)).points[-1], 30)
	for y in range(12, 26):
		rows[y][38] = "#"
	await build(rows, LEGS)
	fresh = _paths()
	await build(rows, legs)
	var figures = map.get_statistics()
	check(figures.tiles_loaded > 0 and figures.tiles_loaded < figures.floors, figures)
	check(_paths() == fresh, "the ways differ after the edit")


func test_a_bake_that_cannot_be_used_gets_one_message():
	var rows = ["", "", "####  ####"]
	lay(rows)
	expect_message("get_bake was called while the map was baking")
	same(map.get_bake(), null)
	await settle()
	var bake = map.get_bake()
	expect_message("baked_data was made for another level or with other settings")
	await build(rows, {baked_data = bake, run_speed = 150})
	bake.data = bake.data.slice(0, -1)
	expect_message("baked_data is damaged")
	await build(rows, {baked_data = bake})
	await goes(runner(at(1, 1)), at(8, 1))
