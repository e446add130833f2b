extends "garrison.gd"
## Guards under a random player, noises, hits, grenades, takedowns and saves.

## The rank of the stimulus that each mode answers.
const RANKS := {
	ProwlGuard.LOOK: 1,
	ProwlGuard.INVESTIGATE: 1,
	ProwlGuard.SEARCH: 1,
	ProwlGuard.CHASE: 2,
	ProwlGuard.FLEE: 2,
	ProwlGuard.EVADE: 3
}

var _rng := RandomNumberGenerator.new()
var _places
var _bodies := []
var _intruder
var _way := []
var _tick := 0
var _damage := 0


## The short tests cover physics on its own thread.
func variants():
	return [] if is_threaded() else super()


func _place():
	return flat(_places[_rng.randi() % _places.size()])


func _populate(level_seed):
	new_level()
	await build(Warren.new(level_seed, Vector2i(5, 4)))
	_rng.seed = level_seed
	_places = map.get_reachable_points(at(1, 1), 300 * metre, 1.5 * metre)
	var squads = [squad({max_attackers = 2}), squad({share_radius = 15 * metre}), null]
	_bodies = []
	for index in 8:
		var stops = range(3).map(func(_index): return _place())
		var wait = {wait_time = 2, look_around = 80}
		var settings = {squad = squads[index % 3], role = [0, 0, 0, 1, 0, 1, 0, 2][index]}
		if index != 4:
			settings.route = route(stops.map(func(stop): return [stop.x, stop.y, wait]), index % 3)
		_bodies.append(guard(stops[0].x, stops[0].y, settings))
	for index in 4:
		var place = _place()
		add(
			prowl("ProwlHidingSpot"),
			level,
			{name = "Spot%d" % index, position = at(place.x, place.y)}
		)
	var start = _place()
	_intruder = player(start.x, start.y)
	_way = []
	# A dog that follows a guard, a stalker, and a companion of the player's who fights the guards.
	for settings in [
		{leader = _bodies[0]}, {roam_radius = 30 * metre}, {leader = _intruder, role = 1}
	]:
		var place = _place()
		_bodies.append(guard(place.x, place.y, settings))
	for body in _bodies:
		part(body, "PerceptionTarget").team = &"rebels" if body == _bodies[-1] else &"watch"
	ProwlServer.set_relation("watch", "rebels", ProwlServer.HOSTILE)


func _play():
	if not _way and _rng.randf() < 0.004:
		var goal = _place()
		_way = Array(map.find_path(_intruder.position, at(goal.x, goal.y)).points)
		part(_intruder, "PerceptionTarget").visibility = float(_rng.randf() < 0.5)
	if _way:
		_intruder.position = _intruder.position.move_toward(_way[0], 4.5 * metre / 60)
		_way = _way.slice(int(_intruder.position == _way[0]))
		if _rng.randf() < 0.01:
			ProwlServer.make_noise(_intruder, 7 * metre)
	var body = _bodies[_rng.randi() % _bodies.size()]
	var roll = _rng.randf() * 60
	if roll < 0.02:
		var place = _place()
		noise(place.x, place.y, 15)
	elif roll < 0.03:
		mind_of(body).knock_out()
	elif roll < 0.13:
		mind_of(body).wake_up()
	elif roll < 0.17:
		mind_of(body).report_hit(_bodies[1] if body == _bodies[-1] else _intruder)
	elif roll < 0.18:
		mind_of(body).suppress(_rng.randf_range(1, 4))
	elif roll < 0.22:
		var grenade = body.position + at(_rng.randf_range(-2, 2), _rng.randf_range(-2, 2))
		ProwlServer.make_danger_at(level, grenade, 4 * metre, 3.0)


## The player's companion can be beaten. Otherwise its attackers would hem it in for good.
func _hurt_companion():
	var companion = _bodies[-1]
	var attacks = func(body):
		return (
			mind_of(body).get_mode() == ProwlGuard.ATTACK
			and mind_of(body).get_target() == companion
		)
	_damage += _bodies.filter(attacks).size()
	if _damage > 600:
		_damage = 0
		mind_of(companion).knock_out()


func _flickers(changes):
	var recent = changes.slice(-5).filter(func(change): return _tick - change.tick < 60)
	var rose = func(change): return RANKS.get(change.mode, 0) > RANKS.get(change.from, 0)
	var is_ordered = func(change): return ProwlGuard.DOWN in [change.mode, change.from]
	return recent.size() > 3 and not recent.any(rose) and not recent.any(is_ordered)


func _watch(body, note):
	var mind = mind_of(body)
	var mode = mind.get_mode()
	if mode != note.mode:
		note.changes.append({tick = _tick, mode = mode, from = note.mode})
		note.mode = mode
		check(not _flickers(note.changes), note.changes.slice(-5))
	var has_post = not mind.route and mind.roam_radius == 0
	var may_stand = (
		mode in [ProwlGuard.DOWN, ProwlGuard.ATTACK]
		or (mode == ProwlGuard.CHASE and "teammate between" in mind.explain())
		or (mode == ProwlGuard.PATROL and has_post)
		or (mode == ProwlGuard.FOLLOW and gap(body, mind.leader if mind.leader else body) < 6)
	)
	if may_stand or gap(body, note.place) > 0.3:
		note.merge({place = body.position, since = _tick}, true)
	elif _tick - note.since > 600:
		check(false, "%s has stood for 10 s at %s. %s" % [body.name, body.position, mind.explain()])
		note.since = _tick


func test_no_guard_stalls_or_flickers_and_all_return_to_patrol():
	for level_seed in seeds_for(1, 6):
		await _populate(level_seed)
		var notes = _bodies.map(
			func(body):
				return {
					mode = ProwlGuard.PATROL, changes = [], place = body.position, since = _tick
				}
		)
		var length = size_for(4, 10) * 3600
		for tick in length + 7200:
			await ticks()
			_tick += 1
			if tick < length:
				_play()
				_hurt_companion()
				if _rng.randf() < 1.0 / 1800:
					same(ProwlServer.load_state(level, ProwlServer.save_state(level)), OK)
			elif tick == length:
				_intruder.free()
				_bodies.pop_back().free()
				_bodies.map(func(body): mind_of(body).wake_up())
			for index in _bodies.size():
				_watch(_bodies[index], notes[index])
		for body in _bodies:
			var calm = ProwlGuard.FOLLOW if mind_of(body).leader else ProwlGuard.PATROL
			same(mind_of(body).get_mode(), calm, mind_of(body).explain())


## The changes of mode of one guard through a scripted intrusion.
func _intrusion(level_seed, saved_at):
	await _stage(level_seed)
	var changes = []
	var last = ProwlGuard.PATROL
	for tick in 6000:
		await ticks()
		if tick == saved_at:
			await _reload(level_seed)
		var body = _bodies[0]
		if tick == 300:
			noise(_intruder.get_meta("lure").x, _intruder.get_meta("lure").y, 200)
		elif tick == 1500:
			_intruder.position = body.position + at(heading(body).x, heading(body).y) * 1.2
		elif tick == 1800:
			_intruder.position = at(-50, -50)
		if mind_of(body).get_mode() != last:
			last = mind_of(body).get_mode()
			changes.append(last)
	return changes


func _stage(level_seed):
	new_level()
	await build(Warren.new(level_seed, Vector2i(4, 3)))
	_rng.seed = level_seed
	_places = map.get_reachable_points(at(1, 1), 300 * metre, 1.5 * metre)
	var stops = range(4).map(func(_index): return _place())
	var waypoints = stops.map(func(stop): return [stop.x, stop.y, {wait_time = 1}])
	_bodies = [guard(stops[0].x, stops[0].y, {route = route(waypoints, ProwlRoute.RANDOM)})]
	_intruder = player(-50, -50)
	_intruder.set_meta("lure", _place())


## Saves the guards, and loads them into a level that is built anew.
func _reload(level_seed):
	var saved = ProwlServer.save_state(level)
	var poses = [_bodies[0].transform, _intruder.transform]
	await _stage(level_seed)
	_bodies[0].transform = poses[0]
	_intruder.transform = poses[1]
	same(ProwlServer.load_state(level, saved), OK)
	check(ProwlServer.save_state(level) == saved, "it saves something else")


func test_a_loaded_guard_goes_through_the_same_modes():
	for level_seed in seeds_for(1, 8):
		var expected = await _intrusion(level_seed, -1)
		check(ProwlGuard.ATTACK in expected and expected.back() == ProwlGuard.PATROL, expected)
		for saved_at in [200, 340, 600, 1700, 2300]:
			same(await _intrusion(level_seed, saved_at), expected, "after a save at %d" % saved_at)
