extends "../support/stage.gd"


func test_a_target_spawned_in_view_and_freed_in_view():
	var eye = guard({min_lost_time = 5.0})
	var heard = sightings(eye)
	await ticks(5)
	var target = player(0, 8)
	target.name = "Thief"
	await sees(eye, [target])
	var names = []
	eye.target_lost.connect(func(lost): names.append(str(lost.name)))
	target.free()
	same(heard, ["+", "-"], "at once")
	same(names, ["Thief"])
	await sees(eye, [])
	same(heard, ["+", "-"])


func test_joining_and_leaving_the_group():
	var eye = guard()
	var target = character(0, 8)
	await sees(eye, [])
	contains(eye.explain(target), 'but not in the group "player"')
	target.add_to_group("player")
	await sees(eye, [target])
	target.remove_from_group("player")
	await sees(eye, [])
	target.add_to_group("thieves")
	eye.target_group = "thieves"
	await sees(eye, [target])
	eye.target_group = ""
	await sees(eye, [])
	contains(eye.get_setup_warnings(), "nothing to look for")


func test_a_target_that_leaves_and_returns():
	var eye = guard()
	var heard = sightings(eye)
	var target = player(0, 8)
	await sees(eye, [target])
	remove_child(target)
	same(heard, ["+", "-"])
	add_child(target)
	await sees(eye, [target])
	same(heard, ["+", "-", "+"])


func test_listed_targets_can_be_edited_in_place_and_freed():
	var eye = guard()
	var first = character(-3, 5)
	var second = player(3, 8)
	eye.targets = [first, null, second]
	await sees(eye, [first, second], "each once")
	var third = character(0, 12)
	eye.targets.append(third)
	first.free()
	await sees(eye, [second, third])


func test_a_target_among_300_other_bodies_on_its_layer():
	var eye = guard({target_group = "", target_mask = 2, occlusion_mask = 1})
	for index in 300:
		var crate = solid(
			"StaticBody", box(0.3, 0.3, 1), at(index % 20 - 10, -1 - index / 20 * 0.5)
		)
		crate.collision_layer = 2
	var target = character(0, 8)
	target.collision_layer = 2
	var zone = solid("Area", ball(0.5), at(3, 11, 1))
	zone.collision_layer = 2
	await sees(eye, [target, zone])


func test_an_area_child_narrows_all_but_listed_targets():
	var eye = guard()
	var area = solid("Area", ball(15), at(0, 0), eye)
	area.name = "DetectionArea"
	area.collision_mask = 3
	for index in 150:
		solid("StaticBody", box(0.3, 0.3, 1), at(index % 15 - 7, -1 - index / 15 * 0.5))
	var close = player(-2, 3)
	var far = player(2, 12)
	var off_mask = player(6, 6)
	off_mask.collision_layer = 4
	await sees(eye, [close, far])
	contains(eye.explain(off_mask), "outside the area DetectionArea or not on its mask")
	same(eye.get_setup_warnings().size(), 0)
	area.get_node("Shape").shape.radius = 6 * metre
	await sees(eye, [close])
	contains(eye.get_setup_warnings(), "reaches only")
	expect_message("/Eye: detection_range is")
	eye.targets = [far]
	await sees(eye, [close, far])


func test_a_target_that_goes_without_signals_is_lost():
	var eye = guard()
	var target = player(0, 8)
	var heard = sightings(eye)
	await sees(eye, [target])
	target.set_block_signals(true)
	target.free()
	await sees(eye, [])
	same(heard, ["+", "-"])
