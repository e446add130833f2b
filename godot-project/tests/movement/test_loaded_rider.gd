extends "../support/views.gd"
## A rider that is loaded halfway up a lift, while its map bakes afresh.


func variants():
	return ["3D"]


func _build(car_height):
	new_level()
	block(-70, 70, -1, 0, 30.0)
	# The way to the goal leads off in the other direction first. Until all of it is baked, the
	# ground looks like the shorter way.
	block(1.55, 40, 4, 5, 3.0)
	block(37, 40, 4, 5, 8.0).position.z = -4
	block(-65, 40, 4, 5, 3.0).position.z = -7
	var lift = load(SCENES % "lift_3d").instantiate()
	lift.get_node("Top").position.y = 5
	lift.get_node("Car").position.y = car_height
	add(lift, level, {name = "Lift"})
	walker(0).get_parent().position.z = 6


func test_it_asks_only_for_the_stop_that_it_was_bound_for():
	_build(0.0)
	await start()
	level.get_node("Walker/Agent").target_position = Vector3(-60, 5, -7)
	await until(func(): return level.get_node("Lift/Car").position.y > 3)
	reload(_build.bind(level.get_node("Lift/Car").position.y))
	var stops = record(level.get_node("Lift/Car/PursuitPlatform").stop_requested)
	await baked()
	await until(func(): return along(level.get_node("Walker")) > 5)
	check(1 in stops and not 0 in stops, stops)
