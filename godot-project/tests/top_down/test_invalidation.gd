extends "tiles.gd"
## What `invalidate` reads in 2D, in a level so large that the audits take a long time.

const RECT := Rect2(-100, -100, 200, 200)
const CROWD := 2000


## Adds bodies far from RECT. The audits and the checks for moves come to later bodies after these.
func _crowd_the_audit():
	var shape = box(Vector2(2, 2))
	for index in CROWD:
		solid(shape, Vector2(600 + index % 50, 600 + index / 50.0))


func _reads():
	return Performance.get_custom_monitor("Prowl/collider_reads")


## Returns the most colliders that were read in one of the ticks that follow an invalidation.
func _invalidate(rect):
	map.invalidate(rect)
	var most = 0
	for tick in 3:
		await ticks()
		most = maxf(most, _reads())
	return most


func test_only_the_bodies_in_the_rect_are_read():
	_crowd_the_audit()
	await start({bake_bounds = RECT.grow(200)})
	var reads = await _invalidate(RECT)
	check(reads < CROWD / 10.0, "%d bodies are read for an empty rect" % reads)
	reads = await _invalidate(RECT.grow(1000))
	check(reads >= CROWD, "%d bodies are read for the whole level" % reads)


func test_silent_edits_in_the_rect_show_at_once():
	_crowd_the_audit()
	var crate = solid(box(Vector2(40, 40)), Vector2.ZERO)
	var stray = solid(box(Vector2(60, 60)), Vector2(-900, 0))
	_crowd_the_audit()
	await start({bake_bounds = RECT.grow(200)})
	var shape = crate.get_node("Shape")
	for edit in [
		[shape, "disabled", true, 0.0],
		[shape, "disabled", false, 32.0],
		[crate, "position", Vector2(900, 0), 0.0],
		[stray, "position", Vector2.ZERO, 42.0],
		[stray, "collision_layer", 0, 0.0],
	]:
		edit[0].set(edit[1], edit[2])
		await _invalidate(RECT)
		near(gap_at(Vector2.ZERO), edit[3], 0.01, edit[1])


func test_a_cell_that_is_erased_without_a_sign_shows_at_once():
	var layer = layer_of(range(256).map(func(_row): return ".".repeat(256)))
	var lone = Vector2i(-40, -40)
	var rect = Rect2(lone * 32, Vector2(32, 32))
	await start({bake_bounds = rect.grow(200)})
	# Each lap meets the layer's own slow comparison at another point of its round.
	for lap in 3:
		paint(layer, lone, WALL)
		await ticks(6 + 5 * lap)
		near(gap_at(rect.get_center()), 28.0, 0.01, "with a wall")
		layer.erase_cell(lone)
		await _invalidate(rect)
		near(gap_at(rect.get_center()), 0.0, 0.01, "without")
