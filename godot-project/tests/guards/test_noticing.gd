extends "garrison.gd"
## What raises suspicion, on a guard whose mind is off.


func _sentry(settings = {}):
	var alert = alert_of(guard(0, 0, {enabled = false}))
	for key in settings:
		alert.set(key, settings[key])
	return alert


func _looks(body):
	return part(body, "PerceptionTarget")


func test_each_target_has_its_own_level_and_the_highest_counts():
	var alert = _sentry({per_target = true})
	var first = player(5, 1)
	await seconds(1)
	var second = player(4, -1)
	_looks(second).suspicion_scale = 0.5
	await seconds(0.5)
	near(alert.get_suspicion(first), 87.0, 4.0, "the first")
	near(alert.get_suspicion(second), 13.0, 3.0, "the second")
	same(alert.suspicion_level, alert.get_suspicion(first))
	near(_looks(second).get_highest_suspicion(), alert.get_suspicion(second) / 100, 1e-9)
	same(alert.get_last_known_target(), first)
	var saved = ProwlServer.save_state(level)
	var levels = [first, second].map(alert.get_suspicion)
	alert.reset()
	same([first, second].map(alert.get_suspicion), [0.0, 0.0])
	ProwlServer.load_state(level, saved)
	same([first, second].map(alert.get_suspicion), levels)


func test_the_meter_shows_only_those_who_had_a_part():
	var alert = _sentry()
	var loud = player(-3, 0)
	var quiet = player(-5, 0)
	await ticks(3)
	ProwlServer.make_noise(loud, 12 * metre)
	check(alert.suspicion_level > 20)
	same(_looks(loud).get_highest_suspicion(), alert.get_suspicion_ratio())
	same(_looks(quiet).get_highest_suspicion(), 0.0)


func test_a_near_target_is_an_alert_at_once():
	var alert = _sentry({instant_alert_range = 2 * metre, suspicion_rate = 0})
	var intruder = player(2.2, 0)
	await seconds(0.5)
	same(alert.current_state, AlertSystem.UNAWARE)
	intruder.position = at(1.8, 0)
	await seconds(0.15)
	same(alert.current_state, AlertSystem.ALERT)


func test_noises_are_weighed_by_their_tags():
	var alert = _sentry({noise_weights = {"shot": 2.0, &"rain": 0, "odd": "loud"}})
	await ticks(3)
	expect_message('noise_weights gives "odd" the weight loud')
	for pair in [[&"rain", 0.0], [&"shot", 80.0], [&"step", 40.0], [&"odd", 40.0]]:
		alert.reset()
		noise(0, 0, 1e4, pair[0])
		near(alert.suspicion_level, pair[1], 0.1, pair[0])
		same(alert.has_memory(), pair[1] > 0)


func test_the_higher_priority_comes_first_and_a_perfect_disguise_is_ignored():
	var alert = _sentry()
	var nearer = player(3, 0)
	var further = player(9, 1)
	await seconds(0.3)
	same(alert.get_last_known_target(), nearer)
	_looks(further).priority = 1
	await seconds(0.3)
	same(alert.get_last_known_target(), further)
	for body in [nearer, further]:
		_looks(body).suspicion_scale = 0
	alert.reset()
	await seconds(0.3)
	check(not alert.has_memory() and alert.suspicion_level == 0)
