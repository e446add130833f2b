extends "../support/stage_3d.gd"

const VERSION_1 := "res://tests/stealth/version_1.json"


func _scene():
	player(0, 8).name = "Player"
	var body = guard().get_parent()
	body.name = "Guard"
	add(AlertSystem.new(), body, {name = "Alert"})
	add(FlankTactic.new(), body, {name = "Flank"})
	add(PursuitAgent.new(), body, {name = "Agent", enabled = false})
	add(AlertSquad.new(), self, {name = "Squad", members = [body]})


func test_a_new_process_plays_on_as_this_one_does():
	var replay = add(preload("replay.gd").new())
	await replay.play_to(333)
	var path = OS.get_user_data_dir().path_join("save_%d.json" % OS.get_process_id())
	FileAccess.open(path, FileAccess.WRITE).store_string(
		JSON.stringify(JSON.parse_string(ProwlServer.save_state(replay)))
	)
	contains(ProwlServer.save_state(replay), '"detected": true')
	replay.story.clear()
	await replay.play_to(1500)
	var arguments = [
		"--headless", "--fixed-fps", "60", "--path", ProjectSettings.globalize_path("res://")
	]
	arguments += ["--script", "res://tests/stealth/resume.gd", "--", path, "333", "1500"]
	var output = []
	OS.execute(OS.get_executable_path(), arguments, output, true)
	DirAccess.remove_absolute(path)
	check(replay.story.size() > 20, replay.story)
	# Within one tick, the order of different nodes' signals is not saved.
	var resumed = Array(output[0].get_slice("story:", 1).strip_edges().split(","))
	resumed.sort()
	replay.story.sort()
	same(resumed, replay.story)


func test_a_version_1_file_loads_with_its_signals():
	_scene()
	var heard = [sightings($Guard/Eye), record($Guard/Alert.state_changed)]
	var text = FileAccess.get_file_as_string(VERSION_1)
	same(ProwlServer.load_state(self, text), OK)
	same(ProwlServer.load_state(self, "\ufeff" + text.replace("\n", "\r\n")), OK)
	same(heard, [["+"], [AlertSystem.ALERT]])
	same(
		[$Guard/Flank.target, $Guard/Flank.flank_side, $Guard/Agent.target_position],
		[$Player, -1, Vector3(3, 0, 3)]
	)
	same($Guard/Alert.get_predicted_position(), Vector3(0.5, 0, -8))
	same(
		JSON.parse_string(ProwlServer.save_state(self)).nodes.Squad.squad,
		JSON.parse_string(text).nodes.Squad.squad.merged({"alarmed": false, "watch": null})
	)


func test_bad_input_changes_nothing():
	_scene()
	var before = ProwlServer.save_state(self)
	var text = FileAccess.get_file_as_string(VERSION_1)
	var cases = {
		"line": text.left(-9),
		"nodes.Squad.squad.calls[0].wait": text.replace("0.25", "[]"),
		"version 4": text.replace("1.0", "4")
	}
	for cause in cases:
		check(ProwlServer.load_state(self, cases[cause]) != OK)
		contains(ProwlServer.get_load_error(), cause)
		same(ProwlServer.save_state(self), before)
	$Guard/Flank.free()
	expect_message('the saved node "Guard/Flank" no longer exists')
	same(ProwlServer.load_state(self, text), ERR_SKIP)
	same($Guard/Alert.current_state, AlertSystem.ALERT)


func _spawn(ids):
	var alerts = []
	for id in ids:
		var body = add(Node3D.new())
		if id != null:
			body.set_meta("prowl_id", id)
		alerts.append(add(AlertSystem.new(), body))
	return alerts


func _levels(alerts):
	return alerts.map(func(alert): return roundi(alert.suspicion_level))


func test_spawned_enemies_are_found_by_their_ids():
	var alerts = _spawn([7, "a/b: c", &"third"])
	alerts[0].report(Vector3.ONE, alerts[1].get_parent(), 10)
	alerts[1].suspicion_level = 20
	var text = ProwlServer.save_state(self)
	for body in get_children():
		body.queue_free()
	alerts = _spawn([&"third", "a/b: c", 7])
	same([ProwlServer.load_state(self, text), _levels(alerts)], [OK, [0, 20, 10]])
	same(alerts[2].get_last_known_target(), alerts[1].get_parent())
	await ticks(2)
	_spawn([7])[0].get_parent().name = "Twin"
	alerts[2].get_parent().name = "First"
	expect_message("prowl_id is another node's too")
	contains(ProwlServer.save_state(self), "Twin/@AlertSystem")


func test_an_automatic_name_fits_only_the_node_that_had_it():
	var alerts = _spawn([null])
	alerts[0].suspicion_level = 20
	expect_message("its name is automatic")
	var text = ProwlServer.save_state(self)
	alerts[0].reset()
	var run = JSON.parse_string(text).nodes.keys()[0].get_slice("@", 3)
	expect_message("no longer exists")
	ProwlServer.load_state(self, text.replace(run, "0123456789abcdef/"))
	same(_levels(alerts), [0], "from another run")
	same([ProwlServer.load_state(self, text), _levels(alerts)], [OK, [20]])


func test_what_is_saved_loads_and_an_empty_path_warns():
	_scene()
	$Guard/Alert.report(Vector3.ONE * 1e30)
	$Guard/Flank.target = $Player
	var text = ProwlServer.save_state(self)
	same(ProwlServer.load_state(self, text), OK)
	expect_message('the saved node "" has no path')
	same(ProwlServer.load_state(self, text.replace('"Player"', '""')), ERR_SKIP)
