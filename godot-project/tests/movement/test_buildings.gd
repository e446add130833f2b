extends "indoors.gd"
## Seeded buildings. Each storey has a hall between two rows of rooms, with a lift at one end and a
## ladder at the other.

const KEYS := [&"red", &"green", &"blue"]
const STOREY := 3.0
const ERRANDS := 3

var _rng := RandomNumberGenerator.new()
var _house: Node3D
var _rooms := []
var _faults := {}
var _tally := {errands = 0, unreachable = 0, slow = 0, slowest = 0.0}


func _build():
	_house = add(Node3D.new(), self, {rotation = Vector3.UP * _rng.randf() * TAU})
	_rooms = []
	var storeys = _rng.randi_range(2, 3)
	var hall = _rng.randf_range(2.0, 3.0)
	var length = 1.5 + 6 * _rng.randi_range(3, 4)
	var lift = LIFT.instantiate()
	for storey in storeys:
		var y = storey * STOREY
		slab(Vector3(1.5, y - 0.2, -hall - 5), Vector3(length, y, hall + 5), _house)
		if storey > 1:
			add(Marker3D.new(), lift, {position = Vector3.UP * y})
		for side in [-1, 1]:
			for x in range(2, length, 6):
				_add_room(Vector3(x - 0.5, y, side * hall), side)
	add(lift, _house).get_node("Car/PursuitPlatform").capacity = _rng.randi_range(0, 4)
	if _rng.randf() < 0.7:
		var ladder = {position = Vector3(length + 0.05, 0, 0), length = (storeys - 1) * STOREY}
		add(PursuitLadder.new(), _house, ladder.merged({capacity = _rng.randi_range(0, 2)}))
	map = add(PursuitMap.new(), _house)


func _add_room(corner, side):
	var gap = _rng.randf_range(2.0, 4.0)
	for span in [[0, gap - 0.7], [gap + 0.7, 6]]:
		slab(corner + Vector3(span[0], 0, -0.1), corner + Vector3(span[1], 2.8, 0.1), _house)
	var space = AABB(corner, Vector3(6, 2.8, side * 5)).abs()
	slab(space.position - Vector3(0.1, 0, 0), space.position + Vector3(0.1, 2.8, 5), _house)
	var lock = {locked = _rng.randf() < 0.4, key = KEYS[_rng.randi() % 3]}
	var place = {
		position = corner + Vector3.RIGHT * gap, rotation = Vector3.UP * (side + 1) * PI / 2
	}
	var door = add(DOOR.instantiate(), _house, lock.merged(place))
	door.close_behind = door.locked or _rng.randf() < 0.5
	space.position.y -= 0.5
	_rooms.append({space = space, door = door})


func _room_of(agent):
	var place = _house.to_local(place_of(agent))
	return _rooms.filter(func(room): return room.space.has_point(place)).pop_back()


func _may_use(agent, room):
	return room == null or not room.door.locked or room.door.key in agent.profile.keys


func _spot_in(room, number):
	var middle = room.space.get_center() + Vector3(number % 5 - 2, -0.9, 0)
	return _house.to_global(middle + Vector3.BACK * signf(middle.z) * (0.4 + number / 5 % 2))


func _send(errand, number):
	var agent = errand.agent
	errand.merge({room = _rooms[_rng.randi() % _rooms.size()], time = 0.0}, true)
	agent.target_position = _spot_in(errand.room, number)
	errand.shortest = (
		map.find_path(place_of(agent), agent.target_position, agent.profile).cost / SPEED
	)


func _fault(kind, agent):
	_faults.get_or_add(kind, [agent.get_status(), _house.to_local(place_of(agent))])


func _watch(errand, number):
	var agent = errand.agent
	var status = agent.get_status()
	var room = _room_of(agent)
	if room != errand.inside and not (room if room else errand.inside).door.open:
		_fault("through a shut door", agent)
	errand.inside = room
	# A fall lasts several ticks. Godot Physics's floor snap can drop a body as far, but for one tick.
	var is_dropping = place_of(agent).y < errand.height - 0.08
	if is_dropping and errand.get("was_dropping"):
		_fault("fell", agent)
	errand.was_dropping = is_dropping
	errand.height = place_of(agent).y
	if errand.left == 0:
		return
	if (
		not status in [PursuitAgent.QUEUED, PursuitAgent.BLOCKED]
		and agent.get_current_link() == null
	):
		errand.time += 1.0 / 60
	if status in [PursuitAgent.ARRIVED, PursuitAgent.UNREACHABLE]:
		var is_allowed = (
			room == errand.room or _may_use(agent, room) and _may_use(agent, errand.room)
		)
		if status == PursuitAgent.UNREACHABLE and is_allowed:
			_fault("refused", agent)
		if status == PursuitAgent.ARRIVED and room != errand.room:
			_fault("arrived elsewhere", agent)
		_tally.errands += 1
		_tally.unreachable += int(status == PursuitAgent.UNREACHABLE)
		_tally.slow += int(errand.time > 2 * maxf(errand.shortest, 2.0))
		_tally.slowest = maxf(_tally.slowest, errand.time / maxf(errand.shortest, 2.0))
		errand.left -= 1
		if errand.left:
			_send(errand, number)
		else:
			agent.stop()


func _watch_ladder(agents):
	var is_climbing = func(agent):
		return (
			agent.get_status() == PursuitAgent.ON_LINK and agent.get_current_link() is PursuitLadder
		)
	var places = agents.filter(is_climbing).map(place_of)
	for a in places.size():
		for b in a:
			var gap = places[a] - places[b]
			if absf(gap.y) < 1.7 and Vector2(gap.x, gap.z).length() < 0.7:
				_faults["overlap on the ladder"] = [places[a], places[b]].map(_house.to_local)


func test_twenty_agents_reach_what_their_keys_allow():
	ProwlServer.deterministic = true
	for number in seeds_for(2, 100):
		_rng.seed = number
		_faults = {}
		_build()
		await until(map.is_ready)
		var errands = []
		for index in 20:
			var profile = keyed(KEYS.filter(func(_key): return _rng.randf() < 0.6))
			var place = _house.to_global(Vector3(4 + index / 2 * 1.4, index % 2 * STOREY, 0))
			var agent = walker(place, {profile = profile, idle_physics = true})
			errands.append({agent = agent, left = ERRANDS, inside = null, height = place.y})
			_send(errands[-1], index)
		var agents = errands.map(func(errand): return errand.agent)
		var time = 0
		while errands.any(func(errand): return errand.left) and time < 400 * 60:
			await ticks()
			time += 1
			_watch_ladder(agents)
			for index in 20:
				_watch(errands[index], index)
		for errand in errands.filter(func(errand): return errand.left):
			_fault("no verdict %d" % errands.find(errand), errand.agent)
		same(_faults, {}, "building %d" % number)
		print({building = number, seconds = time / 60}.merged(_tally))
		agents.map(func(agent): agent.get_parent().free())
		_house.free()
	check(_tally.unreachable > 0 and _tally.slowest <= 2, _tally)
