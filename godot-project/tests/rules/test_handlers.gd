extends "../support/stage.gd"
## Handlers may do anything, and nodes may come and go on any frame.


func test_a_handler_may_call_back_and_change_the_emitter():
	var eye = guard()
	var answers = []
	eye.target_detected.connect(
		func(target):
			answers.append([eye.is_target_visible(target), eye.get_visibility(target)])
			eye.force_update()
			eye.fov_angle = 90
			eye.enabled = false
	)
	var heard = sightings(eye)
	player(0, 8)
	await sees(eye, [])
	same(answers, [[true, 1.0]])
	same(heard, ["+", "-"])


func test_a_handler_may_free_targets_and_other_detectors():
	var eyes = [0, 1, 2].map(func(_index): return guard({occlusion_enabled = false}))
	var targets = [player(-2, 8), player(2, 8)]
	var heard = eyes.map(sightings)
	eyes[0].target_detected.connect(
		func(_target):
			for node in targets + [eyes[1].get_parent()]:
				node.free()
			eyes[0].get_parent().queue_free()
	)
	await sees(eyes[2], [])
	same(heard, [["+", "-"], [], []])


func test_a_loss_handler_may_look_again():
	var eye = guard()
	var heard = sightings(eye)
	var places = []
	eye.target_lost.connect(
		func(target):
			eye.force_update()
			places.append(eye.get_last_seen_position(target))
	)
	var target = player(0, 8)
	await sees(eye, [target])
	target.free()
	await sees(eye, [])
	same([heard, places], [["+", "-"], [at(0, 8)]])


func test_freeing_the_emitter_at_once_gets_only_the_engines_complaint():
	var eye = guard()
	var alert = add(AlertSystem.new(), add(Node.new()))
	var target = player(0, 8)
	await sees(eye, [target])
	eye.target_lost.connect(func(_target): eye.get_parent().free())
	alert.suspicion_changed.connect(func(_level): alert.get_parent().free())
	allow_message("was freed or unreferenced while a signal is being emitted")
	eye.enabled = false
	alert.suspicion_level = 100
	check(not is_instance_valid(eye) and not is_instance_valid(alert))


func test_an_arrival_handler_may_set_the_next_goal():
	var flank = add(prowl("FlankTactic"), add(make("Node")), {target_position = at(0, 3)})
	var reached = record(flank.target_reached)
	flank.target_reached.connect(
		func():
			flank.target_position = at(5, 3)
			if reached.size() == 2:
				flank.get_parent().queue_free()
	)
	await seconds(5)
	same(reached.size(), 2)


func test_a_detector_that_leaves_loses_its_targets_and_works_on_return():
	var eye = guard()
	var heard = sightings(eye)
	var target = player(0, 8)
	var body = eye.get_parent()
	await sees(eye, [target])
	remove_child(body)
	same(heard, ["+", "-"])
	eye.force_update()
	same(eye.explain(target), "the detector is not in the tree")
	add_child(body)
	await sees(eye, [target])
	body.reparent(add(make("Node")))
	await sees(eye, [target])
	same(heard, ["+", "-", "+", "-", "+"])


func test_a_duplicated_or_packed_guard_works_by_itself():
	var eye = guard({occlusion_enabled = false, detection_range = 12.0 * metre, show_debug = true})
	var body = eye.get_parent()
	add(AlertSystem.new(), body, {name = "Alert", detectors = [eye]})
	add(prowl("FlankTactic"), body, {name = "Flank", target_position = at(0, 50), flank_side = -1})
	for child in body.get_children():
		child.owner = body
	var packed = PackedScene.new()
	packed.pack(body)
	await ticks(2)
	var copies = [body.duplicate(), packed.instantiate()]
	body.free()
	player(-4, 8)
	for copy in copies:
		add_child(copy)
		await ticks(5)
		same(copy.get_node("Eye").get_child_count(true), 0)
		same(copy.get_node("Eye").detection_range, 12.0 * metre)
		check(copy.get_node("Alert").suspicion_level > 0)
		check(copy.position.dot(at(-1, 0)) > 0, "it flanks left")
		copy.free()


func test_a_guard_can_be_built_on_another_thread():
	var thread = Thread.new()
	thread.start(
		func():
			var made = prowl("FovDetector")
			made.update_interval = 0.0
			made.min_visible_time = 0.0
			add(AlertSystem.new(), made, {detectors = [made]})
			return made
	)
	var eye = add(thread.wait_to_finish())
	await sees(eye, [player(0, 8)])
