extends "garrison.gd"
## Ready guards with nothing set, on generated levels. Each test prints what it has measured.

const Battlefield := preload("../support/levels/battlefield.gd")
const GRENADE_RADIUS := 4.0
const FUSE := 2.5

var _rng := RandomNumberGenerator.new()
var _places


## The short tests cover physics on its own thread.
func variants():
	return [] if is_threaded() else super()


func _warren(level_seed, rooms):
	new_level()
	await build(Warren.new(level_seed, rooms))
	_rng.seed = level_seed
	_places = Array(map.get_reachable_points(at(1, 1), 400 * metre, metre)).map(flat)


func _any_place():
	return _places[_rng.randi() % _places.size()]


func _head(body):
	return body.position + at(0, 0, 1.6)


## The seconds that six riflemen spend in a sniper's sight before they are in range, in all.
func _exposure(level_seed, is_under_fire):
	new_level()
	await build(Battlefield.new(level_seed))
	var sniper = player(Battlefield.SHOOTER.x, Battlefield.SHOOTER.y)
	var settings = {squad = squad(), role = ProwlGuard.RANGED}
	var bodies = []
	for index in 6:
		var place = Battlefield.SQUAD + Vector2(-1.5 * (index % 2), index - 2.5 * signi(index))
		bodies.append(ready_guard(place.x, place.y, settings))
	await ticks(2)
	if is_under_fire:
		mind_of(bodies[0]).report_hit(sniper)
	else:
		report(bodies[0], Battlefield.SHOOTER.x, Battlefield.SHOOTER.y, sniper)
	var exposure = 0.0
	for sample in 600:
		await ticks(6)
		bodies = bodies.filter(
			func(body): return gap(body, sniper) > (10.0 if is_3d else 250 / metre)
		)
		if bodies.is_empty():
			break
		exposure += (
			0.1 * bodies.filter(func(body): return is_line_clear(_head(sniper), _head(body))).size()
		)
	for body in bodies:
		check(
			false,
			(
				"seed %d: %s is at %s. %s"
				% [level_seed, body.name, body.position, mind_of(body).explain()]
			)
		)
	return exposure


func test_a_squad_under_fire_is_in_sight_half_as_long_as_on_the_shortest_path():
	var covered = 0.0
	var direct = 0.0
	for level_seed in seeds_for(20, 100):
		covered += await _exposure(level_seed, true)
		direct += await _exposure(level_seed, false)
	print("%s: in sight for %.0f s against %.0f s" % [variant, covered, direct])
	check(covered <= direct / 2, [covered, direct])


## Whether a teammate's body is on the straight line from a guard to its target.
func _has_teammate_in_line(body, target, bodies):
	var is_in_line = func(mate):
		var place = flat(mate.position)
		var nearest = Geometry2D.get_closest_point_to_segment(
			place, flat(body.position), flat(target.position)
		)
		# The scripted player walks through guards, and one that it overlaps is not in front of it.
		return mate != body and place.distance_to(nearest) < 0.3 and gap(mate, target) > 0.5
	return bodies.any(is_in_line)


## Whether an eye has a line to any part of a target, which may be seen only through a slit.
func _has_line(eye, target):
	var across = (flat(target.position) - flat(eye)).orthogonal().normalized() * 0.35
	for step in 41:
		var side = across * ceili(step / 2.0) / (20 if step % 2 else -20)
		for height in [1.75, 1.3, 0.9, 0.1]:
			if is_line_clear(eye, target.position + at(side.x, side.y, height)):
				return true
	return false


func test_nobody_attacks_through_a_wall_or_a_teammate():
	var attacks = 0
	for level_seed in seeds_for(2, 100):
		await _warren(level_seed, Vector2i(4, 3))
		var team = squad()
		var bodies = []
		for index in 6:
			var place = _any_place()
			bodies.append(ready_guard(place.x, place.y, {squad = team, role = index % 2}))
		var start = _any_place()
		var enemy = player(start.x, start.y)
		var way = []
		for tick in 1800:
			var eyes = bodies.map(_head)
			var blocked = bodies.filter(_has_teammate_in_line.bind(enemy, bodies))
			await ticks()
			for body in bodies.filter(func(one): return one.mode == ProwlGuard.ATTACK):
				attacks += 1
				var has_shot = not body in blocked and _has_line(eyes[bodies.find(body)], enemy)
				check(has_shot, "seed %d, tick %d" % [level_seed, tick])
			if tick % 300 == 0:
				var goal = _any_place()
				way = Array(map.find_path(enemy.position, at(goal.x, goal.y)).points)
				mind_of(bodies[0]).report_hit(enemy)
			if way:
				enemy.position = enemy.position.move_toward(way[0], 2.5 * metre / 60)
				way = way.slice(int(enemy.position == way[0]))
	print("%s: %.0f s of attacks" % [variant, attacks / 60.0])
	check(attacks > 600 * seeds_for(2, 100).size(), attacks)


func _is_in_blast(place, grenade):
	var is_near = flat(place).distance_to(grenade) < GRENADE_RADIUS
	return is_near and is_line_clear(at(grenade.x, grenade.y, 0.36), place + at(0, 0, 1.6))


## Whether a guard can run out of the blast before the fuse ends, given half a second to set off.
func _can_get_clear(body, grenade):
	var places = map.get_reachable_points(body.position, (FUSE - 0.5) * body.run_speed, 0.5 * metre)
	return Array(places).any(func(place): return not _is_in_blast(place, grenade))


func test_guards_get_clear_of_a_grenade_and_stay_clear():
	var able = 0
	var clear = 0
	for level_seed in seeds_for(3, 100):
		await _warren(level_seed, Vector2i(3, 3))
		var bodies = []
		for index in 6:
			var stops = [_any_place(), _any_place(), _any_place()]
			var round = route(stops.map(func(stop): return [stop.x, stop.y]))
			bodies.append(
				ready_guard(stops[0].x, stops[0].y, {patrol_route = round if index < 5 else null})
			)
		for throw in 4:
			await seconds(2)
			var victim = flat(bodies[_rng.randi() % 6].position)
			var near_victim = _places.filter(func(place): return place.distance_to(victim) < 3)
			var grenade = near_victim[_rng.randi() % near_victim.size()]
			var caught = bodies.filter(func(body): return _is_in_blast(body.position, grenade))
			var escapers = caught.filter(_can_get_clear.bind(grenade))
			ProwlServer.make_danger_at(
				level, at(grenade.x, grenade.y), GRENADE_RADIUS * metre, FUSE + 4
			)
			await seconds(FUSE)
			var outside = bodies.filter(func(body): return not _is_in_blast(body.position, grenade))
			able += escapers.size()
			clear += escapers.filter(outside.has).size()
			# A guard that is still on its way out may only be passing behind a crate.
			outside = outside.filter(func(body): return body.mode != ProwlGuard.EVADE)
			for sample in 39:
				await ticks(6)
				for body in outside.filter(func(one): return _is_in_blast(one.position, grenade)):
					check(
						false,
						(
							"seed %d: %s walks into %s at %s"
							% [level_seed, body.name, grenade, body.position]
						)
					)
					outside.erase(body)
	print("%s: %d of %d get clear" % [variant, clear, able])
	check(able > 0 and clear >= 0.95 * able, [clear, able])


## The seconds until a guard has seen most of five places round the middle of each room.
func _time_to_see_all(level_seed, roams):
	var rooms = Vector2i(5, 4)
	await _warren(level_seed, rooms)
	var side = Warren.new(level_seed, rooms).size.x / rooms.x
	var unseen = []
	for index in rooms.x * rooms.y:
		var middle = (Vector2(index % rooms.x, index / rooms.x) + Vector2.ONE / 2) * side
		var offsets = [Vector2.ZERO, Vector2.LEFT, Vector2.RIGHT, Vector2.UP, Vector2.DOWN]
		var places = offsets.map(func(by): return at(middle.x + by.x, middle.y + by.y))
		unseen.append(places.map(map.get_closest_point))
	unseen = unseen.filter(func(room): return map.find_path(at(1, 1), room[0]).status == 0)
	var start = _any_place()
	var body = ready_guard(start.x, start.y)
	if roams:
		mind_of(body).roam_radius = 200 * metre
	else:
		var stops = range(200).map(func(_index): return _any_place())
		body.patrol_route = route(stops.map(func(stop): return [stop.x, stop.y]))
	var eye = part(body, "FovDetector")
	var is_unseen = func(place): return not eye.can_see_point(place + at(0, 0, 1.0))
	var time = 0.0
	while unseen and time < 1200:
		await ticks(12)
		time += 0.2
		unseen = unseen.map(func(room): return room.filter(is_unseen))
		unseen = unseen.filter(func(room): return room.size() > 2)
	check(not roams or unseen.is_empty(), "seed %d: it never sees %s" % [level_seed, unseen])
	return time


func test_a_roaming_guard_sees_every_room_in_half_the_time_of_a_random_walk():
	var roaming = 0.0
	var random = 0.0
	for level_seed in seeds_for(3, 100):
		roaming += await _time_to_see_all(level_seed, true)
		random += await _time_to_see_all(level_seed, false)
	print("%s: every room in %.0f s against %.0f s" % [variant, roaming, random])
	check(roaming <= random / 2, [roaming, random])


func test_two_equal_attackers_change_its_target_at_most_once_in_two_seconds():
	var changes = 0
	for level_seed in seeds_for(4, 100):
		new_level()
		await build(Battlefield.new(level_seed))
		_rng.seed = level_seed
		var middle = Battlefield.SQUAD
		var body = ready_guard(middle.x, middle.y, {role = level_seed % 2})
		var enemies = range(2).map(
			func(_index):
				var place = middle + Vector2.from_angle(_rng.randf() * TAU) * 3.2
				return player(place.x, place.y)
		)
		var target = null
		var changed_at = -INF
		for tick in 1200:
			await ticks()
			if _rng.randf() < 0.05:
				mind_of(body).report_hit(enemies[_rng.randi() % 2])
			var is_fighting = body.mode in [ProwlGuard.CHASE, ProwlGuard.ATTACK]
			if is_fighting and mind_of(body).get_target() not in [target, null]:
				check(
					tick - changed_at >= 120,
					"seed %d: after %s ticks" % [level_seed, tick - changed_at]
				)
				changes += int(target != null)
				target = mind_of(body).get_target()
				changed_at = tick
	print("%s: %d changes of target in %d s" % [variant, changes, 20 * seeds_for(4, 100).size()])
	check(changes > 0)
