extends "../support/case.gd"
## What the bake has to stand: outlines that cross near one point, and many maps at once.


func test_three_turned_terrains_keep_their_ground():
	ProwlServer.deterministic = true
	var map = add(PursuitMap2D.new(), self, {bake_bounds = Rect2(0, 0, 500, 500)})
	var middle = Vector2(256, 256)
	for patch in [[60, 64, 128, "mud"], [120, 32, 64, "mud"], [240, 64, 64, "ice"]]:
		var terrain = add(PursuitTerrain2D.new(), self, {position = middle, kind = patch[3]})
		terrain.size = Vector2(patch[1], patch[2])
		terrain.rotation_degrees = patch[0]
	await until(map.is_ready)
	near(map.get_closest_point(Vector2(100, 100)), Vector2(100, 100), 0.01, "open ground")
	same(map.get_terrain_at(middle + Vector2.DOWN.rotated(PI / 3) * 50), &"mud", "the long patch")


## Only Linux tells. Elsewhere it is 0.
func _prowl_threads():
	if not DirAccess.dir_exists_absolute("/proc/self/task"):
		return 0
	var count := 0
	for task in DirAccess.get_directories_at("/proc/self/task"):
		var file = FileAccess.open("/proc/self/task/%s/comm" % task, FileAccess.READ)
		count += int(file != null and file.get_buffer(5).get_string_from_ascii() == "Prowl")
	return count


func test_twenty_maps_share_their_threads():
	ProwlServer.deterministic = true
	var before = _prowl_threads()
	add(PursuitTerrain2D.new(), self, {position = Vector2(100, 100)})
	var maps = []
	for index in 20:
		var settings = {bake_bounds = Rect2(0, 0, 200, 200), agent_radius = 4 + index}
		maps.append(add(PursuitMap2D.new(), self, settings))
	await until(func(): return maps.all(func(map): return map.is_ready()))
	var started = _prowl_threads() - before
	check(started <= 8, "%d threads were started" % started)
