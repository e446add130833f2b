extends "../support/views.gd"
## What a ready guard notices with nothing set, and its warnings about its eye.


func test_a_gunshot_an_explosion_or_a_scream_raises_the_alarm_unless_it_has_a_weight():
	new_level()
	var alert = part(guard(0), "AlertSystem")
	var shooter = character(-6, "Shooter")
	await start()
	await ticks(3)
	var state_after = func(tag):
		alert.reset()
		ProwlServer.make_noise(shooter, 10 * metre, tag)
		await ticks(2)
		return alert.current_state
	for tag in [&"gunshot", &"explosion", &"scream"]:
		same(await state_after.call(tag), AlertSystem.ALERT, tag)
	same(await state_after.call(&"step"), AlertSystem.SUSPICIOUS)
	alert.noise_weights = {"gunshot": 1.0}
	same(await state_after.call(&"gunshot"), AlertSystem.SUSPICIOUS)


func test_an_eye_that_cannot_serve_its_guard_gets_a_warning():
	new_level()
	var body = guard(0)
	var mind = part(body, "ProwlGuard")
	allow_message("beyond what it can see")
	allow_message("looks backwards")
	await start()
	await ticks(3)
	same(mind.get_setup_warnings(), PackedStringArray())
	mind.attack_range = 30 * metre
	contains(mind.get_setup_warnings(), "beyond what it can see")
	mind.attack_range = 0
	if is_3d:
		part(body, "PursuitAgent").use_model_front = true
		contains(mind.get_setup_warnings(), "looks backwards")
		part(body, "FovDetector").rotate_y(PI)
		same(mind.get_setup_warnings(), PackedStringArray())
