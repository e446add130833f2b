extends "page.gd"
## Plays each step of docs/tutorial_2d.md as its text tells the reader to.


func variants():
	return ["2D"]


func test_the_guard_sees_the_player_who_comes_through_the_gap():
	var level = await start_before("tutorial_2d", "3.")
	var seen = record(level.get_node("Guard/FovDetector2D").target_detected)
	await hold("ui_right", 1.25)
	same(seen, [])
	await hold("ui_down", 1.5)
	same(seen, [level.get_node("Player")])


func test_the_guard_hears_comes_through_the_gap_or_the_door_and_goes_home():
	ProwlServer.deterministic = true
	for step in ["4.", "5."]:
		var level = await start_before("tutorial_2d", step)
		var sentry = level.get_node("Guard")
		await until(level.get_node("PursuitMap2D").is_ready)
		await hold("ui_accept", 0.1)
		await until(func(): return sentry.position.distance_to(Vector2(300, 150)) < 40, 8)
		level.get_node("Player").free()
		await until(func(): return sentry.position.distance_to(Vector2(300, 450)) < 40, 30)
		check(step == "4." or not level.get_node("Door").open)
		level.free()
