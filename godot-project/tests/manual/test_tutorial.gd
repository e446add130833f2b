extends "page.gd"
## Plays each step of docs/tutorial.md as its text tells the reader to.


func test_the_guard_sees_the_player_only_out_of_cover():
	var level = await start_before("tutorial", "3.")
	var seen = record(level.get_node("Guard/FovDetector").target_detected)
	await seconds(1.0)
	same(seen, [])
	await hold("ui_right", 1.0)
	same(seen, [level.get_node("Player")])


func test_the_guard_grows_suspicious_and_closes_in():
	var level = await start_before("tutorial", "4.")
	await hold("ui_right", 1.0)
	same(level.get_node("Guard/Mark").text, "?")
	await seconds(2.0)
	same(level.get_node("Guard/Mark").text, "!")
	await until(level.get_node("Guard/FlankTactic").is_target_reached, 10.0)


func test_the_guard_hears_walks_round_the_wall_and_goes_home():
	var level = await start_before("tutorial", "5.")
	var sentry = level.get_node("Guard")
	var post = sentry.position
	await until(level.get_node("PursuitMap").is_ready, 600.0)
	var seen = record(sentry.get_node("FovDetector").target_detected)
	await hold("ui_accept", 0.1)
	same(sentry.get_node("Mark").text, "?")
	await until(func(): return seen, 15.0, "a sighting behind the wall")
	await until(sentry.get_node("FlankTactic").is_target_reached, 15.0)
	level.get_node("Player").free()
	var homecomings = record(sentry.get_node("PursuitAgent").home_reached)
	await until(func(): return homecomings, 40.0, "the way home")
	near(sentry.position, post, 1.2)
