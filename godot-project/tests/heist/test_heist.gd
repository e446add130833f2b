extends "../support/case.gd"
## What the heist's scripted player does not try.

const HEIST := preload("res://demos/heist/heist.tscn")

var level
var thief


func _begin(on_duty):
	ProwlServer.deterministic = true
	level = HEIST.instantiate()
	level.is_scripted = false
	level.get_node("Keyboard").free()
	for body in level.get_node("Guards").get_children():
		if not body.name in on_duty:
			body.free()
	add_child.call_deferred(level)
	thief = level.get_node("Thief")
	await until(level.get_node("PursuitMap").is_ready, 60.0)


func _mind(title):
	return level.get_node("Guards/%s/ProwlGuard" % title)


func _use_at(place, prompt):
	thief.position = place
	await ticks(3)
	same(thief.handle.prompt if thief.handle else "", prompt)
	thief.use()
	await ticks(3)


func test_nothing_is_set_up_wrongly_and_every_round_is_walked():
	await _begin(["Gardener", "Doorman", "Porter", "Watchman", "Librarian", "Curator", "Cook"])
	thief.position = Vector3(-13.4, 0, 13.5)
	for node in level.find_children("*", "", true, false):
		if node.has_method("get_setup_warnings"):
			same(node.get_setup_warnings(), PackedStringArray(), node.get_path())
	var unvisited = level.get_node("Routes").find_children("*", "ProwlWaypoint")
	for body in level.get_node("Guards").get_children():
		body.mind.waypoint_reached.connect(func(waypoint): unvisited.erase(waypoint))
	await until(unvisited.is_empty, 120.0)
	same(unvisited, [])


func test_a_checkpoint_undoes_a_takedown_a_theft_and_a_defeat():
	await _begin(["Doorman"])
	await _use_at(Vector3(-3, 3.2, -10.3), "Take the key")
	await seconds(1.2)
	await _use_at(Vector3(3.2, 6.4, -3.5), "Unlock")
	await _use_at(Vector3(3.6, 0, 1.0), "Take down")
	same(_mind("Doorman").get_mode(), ProwlGuard.DOWN)
	await _use_at(Vector3(2.0, 0, 1.3), "Put out the lamp")
	for blow in 5:
		thief.take_damage()
	same(level.outcome, "caught")
	level.return_to_checkpoint()
	await seconds(1.0)
	same([level.outcome, thief.health, thief.loot], ["", 5, [&"key"]])
	same(_mind("Doorman").get_mode(), ProwlGuard.PATROL)
	same(level.get_node("Guards/Doorman").collision_layer, 4)
	check(level.get_node("Yard/Lamps/Porch").is_lit)
	check(thief.position.y > 3.0, thief.position)


func test_the_strongroom_needs_its_key_and_the_camera_needs_light():
	await _begin(["Librarian"])
	var lamp = level.get_node("House/SecondFloor/Lamps/StrongroomDoor")
	lamp.is_lit = false
	await _use_at(Vector3(3.2, 6.4, -3.5), "Unlock")
	check(not level.get_node("House/SecondFloor/Doors/Strongroom").open)
	await seconds(12.0)
	same(thief.perception.get_highest_suspicion(), 0.0)
	lamp.is_lit = true
	await until(func(): return _mind("Librarian").get_mode() == ProwlGuard.CHASE, 25.0)
	await until(func(): return thief.health < 5, 25.0)


func test_the_cook_fetches_a_guard_who_finds_the_thief_in_a_locker():
	await _begin(["Cook", "Porter"])
	var modes = record(_mind("Cook").mode_changed)
	thief.position = Vector3(-7.2, 0, -4.2)
	await until(func(): return ProwlGuard.FLEE in modes, 15.0)
	await until(func(): return _mind("Porter").get_mode() == ProwlGuard.ATTACK, 30.0)
	_mind("Porter").get_parent().position = Vector3(-3.5, 0, -9.5)
	_mind("Porter").get_parent().rotation.y = PI / 2
	thief.position = Vector3(-5.8, 0, -10.5)
	await seconds(0.4)
	thief.use()
	check(thief.hiding_spot != null)
	var health = thief.health
	await until(func(): return thief.hiding_spot == null, 10.0)
	await ticks(3)
	thief.use()
	same([thief.hiding_spot, thief.health], [null, health - 1])


func test_a_ride_in_the_lift_goes_on_after_a_return_to_a_checkpoint_in_it():
	await _begin([])
	thief.position = Vector3(-9, 0, -9.7)
	thief.loot = [&"key"] as Array[StringName]
	await _use_at(thief.position, "Go up")
	await seconds(4.0)
	level.return_to_checkpoint()
	check(thief.position.y > 0.5 and thief.position.y < 2.7, thief.position)
	await seconds(4.0)
	near(thief.position.y, 3.2, 0.05)


func test_an_area_that_was_entered_in_a_lost_game_still_has_its_checkpoint():
	await _begin([])
	for stay in [0.3, 2.0]:
		thief.position = Vector3(0.5, 0, -1.2)
		await seconds(stay)
		level.return_to_checkpoint()
		await ticks(5)
		same(thief.position.z < 0.0, stay > 1.0)


func test_the_ledges_lead_onto_the_terrace_and_not_out_of_the_garden():
	await _begin([])
	var scramble = func(heading, time):
		thief.heading = heading
		for step in time * 4:
			await seconds(0.25)
			if thief.climber.can_grab():
				thief.climb()
	thief.position = Vector3(-11.6, 0, 5.5)
	await scramble.call(Vector2.UP, 5)
	near(thief.position, Vector3(-11.6, 2.15, 0.6), 0.2)
	await scramble.call(Vector2.RIGHT, 3)
	near(thief.position.y, 3.2, 0.05)
	await scramble.call(Vector2.LEFT, 8)
	check(thief.position.x > -15.0, thief.position)


func test_a_guard_relights_a_lamp_and_shuts_a_door_each_time():
	await _begin(["Doorman", "Gardener", "Porter"])
	thief.position = Vector3(-13.4, 0, 13.5)
	var lamp = level.get_node("Yard/Lamps/Porch")
	var door = level.get_node("House/GroundFloor/Doors/Front")
	for time in 2:
		lamp.is_lit = false
		await until(func(): return lamp.is_lit, 90.0, "the lamp")
		door.open = true
		await until(func(): return not door.open, 90.0, "the door")
	for body in level.get_node("Guards").get_children():
		check(not body.mind.is_cautious(), body.name)
