extends "page.gd"
## The example that each reference page opens with does what the page says.


func _open(page, next_heading):
	ProwlServer.deterministic = true
	return await start_before(page, next_heading)


func test_sight():
	var level = await _open("sight", "Properties")
	var sentry = level.get_node("Sentry")
	await until(func(): return sentry.intruder == level.get_node("Player"), 1.0)
	sentry.rotate_y(PI)
	await until(func(): return sentry.intruder == null, 1.0)


func test_alert():
	var level = await _open("alert", "Properties and methods")
	var alarms = record(level.get_node("Guard").alarmed)
	await seconds(2.0)
	near(level.get_node("Guard/Meter").value, 60.0, 4.0)
	await seconds(2.0)
	same(alarms, [level.get_node("Player")])


func test_flanking():
	var level = await _open("flanking", "Properties")
	await seconds(1.5)
	near(level.get_node("Left").position.x, -level.get_node("Right").position.x, 0.01)
	check(absf(level.get_node("Left").position.x) > 2.0)
	await until(level.get_node("Left/Flank").is_target_reached)


func test_pursuit():
	var level = await _open("pursuit", "PursuitMap")
	await until(level.get_node("Enemy/Agent").is_target_reached)


func test_doors():
	var level = await _open("doors", "PursuitDoor")
	var shuttings = record(level.get_node("Door").closed)
	await until(level.get_node("Enemy/Agent").is_target_reached, 15.0)
	same(shuttings.size(), 1)


func test_links():
	var level = await _open("links", "Generated links")
	var jumps = record(level.get_node("Enemy/Agent").jumped)
	await until(level.get_node("Enemy/Agent").is_target_reached)
	same(jumps.size(), 1)


func test_climbing():
	var level = await _open("climbing", "LedgeDetector")
	await hold("ui_accept", 1.0)
	near(level.get_node("Hero").position, Vector3(0, 1.5, -1), 0.3)


func test_stealth():
	var level = await _open("stealth", "How well")
	var eye = level.get_node("Eye")
	await until(eye.get_visible_targets, 1.0)
	level.get_node("Lamp").hide()
	await until(func(): return not eye.get_visible_targets(), 1.0)


func test_top_down():
	variant = "2D"
	var level = await _open("top_down", "The 2D versions")
	await until(level.get_node("Enemy/Agent").is_target_reached)
