extends "../support/stage.gd"
## With no SightAccelerator, sight moves between the engine's rays and its own as the crowd changes.


func variants():
	return ["3D", "2D"]


func _own_rays():
	return Performance.get_custom_monitor("Prowl/mirror_rays")


func test_a_crowd_is_served_by_the_cache_and_a_few_guards_by_the_engine():
	var seen = player(0, 10)
	var hidden = player(8, 10)
	wall(6, 7.5)
	var eyes = [guard()]
	await seconds(2)
	same(_own_rays(), 0.0, "own rays for one guard")
	for index in 40 if is_3d else 300:
		eyes.append(guard())
		eyes[-1].get_parent().collision_layer = 0
	eyes[0].get_parent().collision_layer = 0
	var changes = sightings(eyes[0])
	await until(func(): return _own_rays() > 0, 2.0, "the switch to Prowl's own rays")
	for eye in eyes:
		check(eye.is_target_visible(seen) and not eye.is_target_visible(hidden), "what is seen")
	for eye in eyes.slice(1):
		eye.get_parent().free()
	await until(func(): return _own_rays() == 0, 5.0, "the switch back")
	same(changes, [], "sightings gained or lost by a switch")
