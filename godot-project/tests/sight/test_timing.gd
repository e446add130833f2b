extends "../support/stage.gd"


func test_minimum_times_at_any_tick_rate_and_interval():
	var eye = guard({min_visible_time = 0.45, min_lost_time = 0.25})
	var target = player(0, -8)
	for rate in [30, 60, 120]:
		Engine.physics_ticks_per_second = rate
		for interval in [0.0, 0.1, 0.3]:
			eye.update_interval = interval
			await ticks(4)
			for step in [[8, true, 0.45], [-8, false, 0.25]]:
				target.position = at(0, step[0])
				eye.force_update()
				var took = await until(func(): return eye.is_target_visible(target) == step[1])
				near(
					took, step[2] + 0.5 / rate, 0.51 / rate, "at %d Hz and %s s" % [rate, interval]
				)


func test_a_glimpse_is_no_detection_and_a_blink_no_loss():
	var eye = guard({min_visible_time = 0.3, min_lost_time = 0.3})
	var heard = sightings(eye)
	var target = player(0, -8)
	for step in [[8, 0.2], [-8, 0.05], [8, 0.2], [-8, 0.05]]:
		target.position = at(0, step[0])
		await seconds(step[1])
	same(heard, [])
	for step in [[8, 0.4], [-8, 0.2], [8, 0.05], [-8, 0.2], [8, 0.05]]:
		target.position = at(0, step[0])
		await seconds(step[1])
	same(heard, ["+"])


func test_detectors_spread_over_the_ticks():
	var per_tick = {}
	for index in 60:
		var eye = guard({update_interval = 0.1, occlusion_enabled = false})
		eye.target_detected.connect(
			func(_target):
				var tick = Engine.get_physics_frames()
				per_tick[tick] = per_tick.get(tick, 0) + 1
		)
	await ticks(7)
	player(0, 8)
	await ticks(6)
	same(per_tick.size(), 6)
	check(per_tick.values().max() <= 12, per_tick)
	same(per_tick.values().reduce(func(a, b): return a + b), 60)


func test_switching_off_loses_every_target():
	var eye = guard({min_lost_time = 5.0})
	var heard = sightings(eye)
	var targets = [player(-2, 5), player(2, 8)]
	await sees(eye, targets)
	eye.enabled = false
	same(heard, ["+", "+", "-", "-"])
	await sees(eye, [])
	same(eye.explain(targets[0]), "the detector is disabled")
	eye.enabled = true
	await sees(eye, targets)


func test_force_update_outside_a_tick():
	var eye = guard({update_interval = 1000.0})
	await ticks(2)
	var target = player(0, 8)
	await get_tree().process_frame
	eye.force_update()
	same(eye.is_target_visible(target), not is_threaded())
	if is_threaded():
		expect_message("/Eye: can_see_point needs to be called during a physics tick")
	for again in 3:
		same(eye.can_see_point(at(3, 5)), not is_threaded())
	await ticks()
	check(eye.is_target_visible(target))


func test_log_debug_gives_reasons():
	var eye = guard({log_debug = true, show_debug = true})
	var target = player(0, 8)
	target.name = "Thief"
	expect_message("/Eye: target_detected /root/Test/Thief: in sight, 3 of 3 points")
	await sees(eye, [target])
	expect_message("/Eye: target_lost /root/Test/Thief: blocked by /root/Test/Door")
	wall(0, 4).name = "Door"
	await sees(eye, [])
