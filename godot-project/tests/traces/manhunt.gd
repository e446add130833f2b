extends "../guards/garrison.gd"
## Guards of every role in a building, and a player who shows itself, hides and makes noises at
## random.

var _random := RandomNumberGenerator.new()
var _places := []
var _guards := []
var _spots := []
var _intruder


func set_up(level_seed):
	_random.seed = level_seed
	await build(Warren.new(level_seed, Vector2i(4, 3)))
	_places = Array(map.get_reachable_points(at(1, 1), 200 * metre, 2 * metre)).map(flat)
	var team = squad({max_attackers = level_seed % 3})
	for index in 7:
		var stops = range(index % 4).map(func(_stop): return _random_stop())
		var properties = {role = [0, 0, 0, 1, 1, 2, 0][index], search_time = 12.0}
		properties.squad = team if index < 5 else null
		properties.route = route(stops, index % 3) if stops else null
		var place = _random_place()
		_guards.append(guard(place.x, place.y, properties))
	for index in 4:
		var place = _random_place()
		var settings = {name = "Spot%d" % index, position = at(place.x, place.y)}
		_spots.append(add(prowl("ProwlHidingSpot"), level, settings))
	_intruder = player(1, 1)


func _random_place():
	return _places[_random.randi() % _places.size()]


func _random_stop():
	var place = _random_place()
	return [place.x, place.y, {wait_time = _random.randi() % 3, look_around = 90}]


func direct(tick):
	if tick % 200 != 100:
		return
	var place = _random_place()
	var body = _guards[_random.randi() % _guards.size()]
	var mind = mind_of(body)
	match _random.randi() % 10:
		0, 1:
			_spots.map(func(spot): spot.leave())
			_intruder.position = map.get_random_point(body.position, 4 * metre)
		2, 3:
			_intruder.position = at(place.x, place.y)
		4:
			noise(place.x, place.y, 25)
		5:
			_spots[_random.randi() % _spots.size()].enter(_intruder)
		6:
			mind.call("wake_up" if mind.get_mode() == ProwlGuard.DOWN else "knock_out")
		7:
			alert_of(body).reset()
		8:
			report(body, place.x, place.y, _intruder)
		9 when mind.get_mode() != ProwlGuard.DOWN:
			mind.change_mode(_random.randi() % ProwlGuard.DOWN)
