extends "page.gd"


func test_the_script_saves_a_bake_and_then_uses_it():
	read("saved_bakes")
	text = text.replace("level.res", "level_%d.res" % OS.get_process_id())
	var script = script_called("caching_map.gd")
	ground()
	wall(3, 3)
	var loaded = []
	for run in 2:
		var map = add(script.new())
		while not map.is_ready():
			OS.delay_usec(200)
			await ticks()
		loaded.append(map.get_statistics().tiles_loaded > 0)
		map.free()
	same(loaded, [false, true])
	same(DirAccess.remove_absolute(script.FILE), OK)
