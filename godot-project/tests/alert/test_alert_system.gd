extends "../support/stage.gd"


func _alert(properties = {}):
	return add(AlertSystem.new(), self, properties.merged({name = "Alert"}))


func test_the_default_times_at_any_tick_rate():
	var eye = guard()
	var alert = _alert({detectors = [eye]})
	var states = record(alert.state_changed)
	var target = player(0, -8)
	for rate in [30, 60, 120]:
		Engine.physics_ticks_per_second = rate
		await ticks(4)
		states.clear()
		target.position = at(0, 8)
		near(await until(func(): return alert.current_state == AlertSystem.ALERT), 10.0 / 3.0, 1e-3)
		target.position = at(0, -8)
		near(
			await until(func(): return alert.current_state == AlertSystem.UNAWARE), 20.0 / 3.0, 1e-3
		)
		same(
			states,
			[AlertSystem.SUSPICIOUS, AlertSystem.ALERT, AlertSystem.SUSPICIOUS, AlertSystem.UNAWARE]
		)


func test_driven_by_hand():
	var alert = _alert()
	var levels = record(alert.suspicion_changed)
	alert.update_detection(true, 1.0)
	await ticks(5)
	alert.update_detection(false, 1.0)
	same(alert.get_suspicion_ratio(), 0.15)
	alert.add_suspicion(500)
	alert.add_suspicion(1)
	same(alert.current_state, AlertSystem.ALERT)
	alert.suspicion_level = 40
	same(alert.current_state, AlertSystem.SUSPICIOUS)
	alert.alert_threshold = 20
	same(alert.current_state, AlertSystem.ALERT)
	alert.reset()
	same(alert.current_state, AlertSystem.UNAWARE)
	same(levels, [30.0, 15.0, 100.0, 40.0, 20.0, 0.0])


func test_the_hold_counts_from_the_last_stimulus():
	var alert = _alert({detectors = [guard()], alert_hold_time = 5.0})
	alert.add_suspicion(100)
	await seconds(3)
	alert.add_suspicion(1)
	near(await until(func(): return alert.current_state != AlertSystem.ALERT), 5.0, 0.02)


func test_losing_one_of_two_targets_is_still_visible():
	var alert = _alert()
	alert.detectors.append(guard())
	var first = player(-2, 8)
	player(2, 8)
	await seconds(1)
	first.free()
	await seconds(1)
	near(alert.suspicion_level, 60.0, 0.01)


func test_it_calms_down_after_its_detector_is_freed():
	var eye = guard()
	var alert = _alert({detectors = [eye]})
	player(0, 8)
	await seconds(1)
	eye.free()
	near(await until(func(): return alert.current_state == AlertSystem.UNAWARE), 2.0, 0.02)


func test_misuse_warns_once():
	var alert = _alert()
	expect_message("/root/Test/Alert: update_detection needs a finite delta")
	expect_message("/root/Test/Alert: add_suspicion needs an amount that is not NaN")
	expect_message("/root/Test/Alert: update_detection needs an empty detectors list")
	expect_message("/root/Test/Alert: detectors lists /root/Test, which is not a detector")
	for again in 3:
		alert.detectors = []
		alert.update_detection(true, NAN)
		alert.add_suspicion(NAN)
		alert.detectors = [self]
		alert.update_detection(true, 1.0)
		await ticks()
	same(alert.suspicion_level, 0.0)
	contains(alert.get_setup_warnings(), "not a detector")


func test_every_handler_hears_the_same_order():
	var alert = _alert()
	alert.state_changed.connect(func(_state): alert.reset())
	var states = record(alert.state_changed)
	alert.suspicion_level = 100
	same(states, [AlertSystem.ALERT, AlertSystem.UNAWARE])
