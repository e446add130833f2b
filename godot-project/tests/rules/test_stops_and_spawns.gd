extends "../support/views.gd"
## Bodies stay where they belong when time stands still, and when several start on one spot.


func _freeze():
	Engine.time_scale = 0.0
	await ticks(5)
	Engine.time_scale = 1.0


func test_a_ready_door_outlasts_a_time_scale_of_zero():
	var scene = load(SCENES % ("door_3d" if is_3d else "door_2d"))
	var made = add(scene.instantiate(), self, {open_time = 0.0})
	var shut = made.get_node("Leaf").transform
	Engine.time_scale = 0.0
	await ticks(2)
	made.open = true
	await _freeze()
	await ticks(4)
	var leaf = made.get_node("Leaf").transform
	check(leaf.is_finite() and leaf != shut, leaf)


func test_a_rider_outlasts_a_time_scale_of_zero():
	new_level()
	var deck = block(-2, 2, 0.0, 0.1 if variant != "above" else 4.0, 4.0, "AnimatableBody")
	if not is_side:
		add(prowl("PursuitPlatform"), deck)
	if variant == "above":
		deck.collision_layer = 2
	var body = guard(0, {position = at(0, 0.11)})
	await start()
	for speed in [0.0, 0.02]:
		for tick in 40:
			deck.position += at(speed)
			await ticks()
			if tick == 20:
				await _freeze()
		near(along(body), along(deck), 0.2)
		near(body.position, at(along(body), 0.1), 0.1 * metre)


func test_guards_that_start_on_one_spot_stay_near_it():
	for count in [2, 8] if is_side else [2, 8, 40]:
		new_level()
		await start()
		var bodies = range(count).map(func(_index): return guard(0))
		var furthest = 0.0
		for tick in 360:
			await ticks()
			if tick == 180:
				# As a game does when it takes them from a pool.
				for body in bodies:
					body.position = at(0)
			for body in bodies:
				furthest = maxf(furthest, body.position.length() / metre)
		check(furthest < 1.0 + count * 0.4, "one of %d was %.1f m away" % [count, furthest])
		if variant != "above":
			for body in bodies:
				near(body.position.y, 0.0, 0.05 * metre, "the height of one of %d" % count)
