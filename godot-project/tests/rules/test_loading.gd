extends "../support/views.gd"
## A saved state is whole at any point of a level's life, and a load repeats nothing.


class Stage:
	extends Node
	signal reached(moment)

	func _enter_tree():
		reached.emit("_enter_tree")

	func _ready():
		reached.emit("_ready")

	func _exit_tree():
		reached.emit("_exit_tree")

	func _notification(what):
		if what == NOTIFICATION_PREDELETE:
			reached.emit("freed")


func _skirmish():
	new_level()
	player(3)
	guard(0, {name = "Guard"})
	guard(-12, {name = "Sleeper"})
	door(15)


func _fight():
	_skirmish()
	await start()
	level.get_node("Sleeper/ProwlGuard").knock_out()
	level.get_node("Door").locked = true
	await enters(level.get_node("Guard"), ProwlGuard.ATTACK)
	await seconds(1)


func test_the_state_is_the_same_at_every_point_of_leaving():
	await _fight()
	var stage = add(Stage.new(), self, {name = "Stage"})
	level.reparent(stage)
	await seconds(1)
	var texts = {}
	var save = func(moment): texts[moment] = ProwlServer.save_state(level)
	stage.reached.connect(save)
	level.tree_exiting.connect(save.bind("tree_exiting"))
	level.tree_exited.connect(save.bind("tree_exited"))
	level.get_node("Guard").tree_exiting.connect(save.bind("a guard's tree_exiting"))
	var before = JSON.parse_string(ProwlServer.save_state(level))
	remove_child(stage)
	save.call("outside")
	stage.free()
	same(texts.size(), 6)
	for moment in texts:
		var nodes = JSON.parse_string(texts[moment]).nodes
		for path in before.nodes:
			if "detector" in nodes.get(path, {}):
				# It looks again as soon as it is back.
				nodes[path].detector.next_extra_update = before.nodes[path].detector.next_extra_update
			same(nodes.get(path), before.nodes[path], "%s at %s" % [path, moment])


func test_a_load_works_at_every_point_of_entering():
	await _fight()
	var text = ProwlServer.save_state(level)
	var transforms = places()
	for wanted in ["outside", "_enter_tree", "_ready"]:
		_skirmish()
		put_back(transforms)
		var stage = Stage.new()
		var codes = []
		var load_at = func(moment):
			if moment == wanted:
				codes.append(ProwlServer.load_state(level, text))
		stage.reached.connect(load_at)
		stage.add_child(level)
		var mind = level.get_node("Guard/ProwlGuard")
		var heard = [record(mind.mode_changed), record(mind.attack_started)]
		load_at.call("outside")
		add_child(stage)
		await seconds(2)
		same(codes, [OK], wanted)
		same(heard, [[ProwlGuard.ATTACK], [level.get_node("Player")]], wanted)
		same(level.get_node("Guard").mode, ProwlGuard.ATTACK, "the ready guard's mode")
		var sleeper = level.get_node("Sleeper")
		same(part(sleeper, "FovDetector").explain(sleeper), "the detector's guard is down", wanted)
		check(level.get_node("Door").locked)
		stage.free()


func test_a_target_outside_the_level_is_kept_while_the_level_is_out_of_the_tree():
	var hero = add(make("Node"), self, {name = "Hero"})
	var build = func():
		new_level()
		walker(0)
	build.call()
	await start()
	level.get_node("Walker/Agent").target = hero
	var texts = [ProwlServer.save_state(level)]
	remove_child(level)
	texts.append(ProwlServer.save_state(level))
	for text in texts:
		build.call()
		same([ProwlServer.load_state(level, text), level.get_node("Walker/Agent").target], [OK, hero])
	level.free()


func test_ids_survive_json():
	for id in [17, 9007199254740993, 2.5, "17.0"]:
		var text = ""
		for own_id in [id, JSON.parse_string(JSON.stringify(id)), id]:
			var body = add(make("Node"))
			body.set_meta("prowl_id", own_id)
			var alert = add(AlertSystem.new(), body)
			if text:
				same([ProwlServer.load_state(self, text), alert.suspicion_level], [OK, 20.0], id)
			alert.suspicion_level = 20
			text = ProwlServer.save_state(self)
			body.free()


func test_a_load_that_skips_state_says_so():
	new_level()
	walker(0, "Kept")
	var gone = walker(3, "Gone").get_parent()
	var text = ProwlServer.save_state(level)
	gone.free()
	allow_message("no longer exists")
	same(ProwlServer.load_state(level, text), ERR_SKIP)
	contains(ProwlServer.get_load_error(), "Gone/Agent")
	same(ProwlServer.load_state(self, text), ERR_DOES_NOT_EXIST)
	contains(ProwlServer.get_load_error(), "Kept/Agent")
	level.free()


func test_verdicts_are_not_repeated():
	var heard = []
	var build = func():
		new_level()
		for title in ["Near", "Far", "Home"]:
			var agent = walker({Near = -5, Far = 5, Home = -15}[title], title)
			for event in ["target_reached", "target_unreachable", "home_reached"]:
				agent.connect(event, func(): heard.append(event))
	build.call()
	await start()
	level.get_node("Near/Agent").target_position = at(-8)
	level.get_node("Far/Agent").target_position = at(60)
	await ticks(2)
	level.get_node("Home/Agent").return_home()
	await seconds(8)
	same(heard.size(), 3)
	reload(build)
	await seconds(3)
	same(heard.size(), 3)
	level.get_node("Far/Agent").target_position = at(-60)
	await seconds(1)
	same(heard.size(), 4, "with a new goal, the count")


func test_a_dead_player_is_not_attacked_again():
	await _fight()
	var alive = ProwlServer.save_state(level)
	level.get_node("Player/PerceptionTarget").is_evidence = true
	await seconds(1)
	reload(_skirmish)
	var attacks = record(level.get_node("Guard/ProwlGuard").attack_started)
	await seconds(5)
	same(attacks, [])
	ProwlServer.load_state(level, alive)
	check(not level.get_node("Player/PerceptionTarget").is_evidence)


func test_a_civilian_rests_no_longer_for_a_load():
	var build = func():
		new_level()
		guard(0, {name = "Cook", role = ProwlGuard.CIVILIAN, search_time = 1.0})
	var times = []
	for is_loaded in [false, true]:
		build.call()
		await start()
		part(level.get_node("Cook"), "AlertSystem").call("report" if is_3d else "report_2d", at(-2))
		await seconds(7.5)
		same(level.get_node("Cook/ProwlGuard").get_mode(), ProwlGuard.FLEE)
		if is_loaded:
			reload(build)
		times.append(await enters(level.get_node("Cook"), ProwlGuard.GO_HOME))
	near(times[1], times[0], 0.1)


func test_a_door_is_shut_behind_an_agent_that_was_passing():
	var build = func():
		new_level()
		walker(-4)
		door(0, {close_behind = true})
	for way in ["loaded", "taken out"]:
		build.call()
		await start()
		level.get_node("Walker/Agent").target_position = at(8)
		await until(func(): return level.get_node("Door").open)
		await ticks(5)
		if way == "loaded":
			reload(build)
		else:
			remove_child(level)
			add_child(level)
		var shuttings = record(level.get_node("Door").closed)
		await until(level.get_node("Walker/Agent").is_target_reached)
		await seconds(1)
		same([level.get_node("Door").open, shuttings.size()], [false, 1], way)


func test_a_search_takes_little_room_and_goes_on():
	var build = func():
		new_level(100.0)
		if is_3d:
			block(-50, 50, -1, 0, 100.0)
		guard(0, {name = "Guard"})
	build.call()
	await start()
	level.get_node("Guard/ProwlGuard").change_mode(ProwlGuard.SEARCH)
	await seconds(3)
	var text = ProwlServer.save_state(level)
	contains(text, '"cells"')
	check(text.length() < 39_000, "it takes %d bytes" % text.length())
	var place = along(level.get_node("Guard"))
	reload(build)
	same(ProwlServer.save_state(level).count("cells"), 1)
	await until(func(): return absf(along(level.get_node("Guard")) - place) > 1.0)


func _horde_level():
	new_level()
	block(0, 0.5, 0, 1.5, 9.0)
	add(prowl("PursuitLink"), level, {name = "Link", start_position = at(-1), end_position = at(4)})
	var bait = add(make("Node"), level, {name = "Bait", position = at(10)})
	add(prowl("PursuitHorde"), level, {name = "Horde", targets = [bait], speed_variation = 0.0})


func test_a_horde_keeps_its_place_on_a_link_and_arrives_once():
	# A horde needs a mesh, which a side view lacks.
	variant = "above" if is_side else variant
	_horde_level()
	await start()
	var horde = level.get_node("Horde")
	horde.spawn(at(-4))
	await until(func(): return along(horde.get_positions()[0]) > 1.0)
	var place = horde.get_positions()[0]
	reload(_horde_level)
	horde = level.get_node("Horde")
	var arrivals = record(horde.members_arrived)
	near(horde.get_positions()[0], place, 0.001 * metre)
	await ticks(10)
	check(along(horde.get_positions()[0]) < 2.0, horde.get_positions())
	await until(func(): return arrivals.size() == 1)
	remove_child(level)
	add_child(level)
	await seconds(1)
	level.position += at(300)
	await seconds(1)
	same(arrivals.size(), 1)
	reload(_horde_level)
	level.position += at(300)
	arrivals = record(level.get_node("Horde").members_arrived)
	await seconds(2)
	same(arrivals, [])


func test_a_load_takes_the_level_as_it_has_just_been_put_back():
	_horde_level()
	var alert = part(guard(-10), "AlertSystem")
	await start()
	if not is_side:
		level.get_node("Horde").spawn(at(10))
	alert.call("report" if is_3d else "report_2d", at(-15))
	await ticks(10)
	var text = ProwlServer.save_state(level)
	level.position = at(500)
	await seconds(1)
	level.position = at(0)
	ProwlServer.load_state(level, text)
	await ticks(30)
	near(along(last_known(alert)), -15, 0.01)
	contains(alert.get_node("../ProwlGuard").explain(), "(-15.0, " if is_3d else "(-480, ")
	for place in level.get_node("Horde").get_positions():
		near(along(place), 10, 0.5)


func test_an_agent_waits_out_the_rest_of_a_doors_open_time():
	var build = func():
		new_level()
		walker(-4)
		door(0, {open_time = 4.0})
	for way in ["loaded", "taken out"]:
		build.call()
		await start()
		level.get_node("Walker/Agent").target_position = at(8)
		await until(func(): return level.get_node("Door").open)
		await seconds(1)
		if way == "loaded":
			reload(build)
		else:
			remove_child(level)
			add_child(level)
		var body = level.get_node("Walker")
		var is_through = func(): return body.position.distance_to(at(8)) < 7.5 * metre
		near(await until(is_through), 3.6, 0.6, way)
