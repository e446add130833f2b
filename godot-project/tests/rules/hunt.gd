extends Node3D
## A squad's hunt through a generated level, which keeps a story of every signal and position.
## The hunters are plain nodes, since the engine's own physics is not promised to repeat.

const Plan := preload("../support/levels/plan.gd")
const Builder := preload("../support/levels/builder.gd")
const HUNTERS := 12
const TICKS := 500

var story := []

var _tick := 0
var _level: Builder
var _map := PursuitMap.new()
var _squad := AlertSquad.new()
var _player := Node3D.new()


func _init(way):
	_level = Builder.new(Plan.new(3), way)


func _ready():
	_player.add_to_group("player")
	_map.max_drop_height = 3.0
	for node in [_level, _map, _player, _squad]:
		add_child(node)
	add_child(SightAccelerator.new())
	_listen(_map, "map")
	for index in HUNTERS:
		_add_hunter(index)


## `delay` is the microseconds that the bake's threads are given in each tick.
func play(delay):
	var crate = CSGBox3D.new()
	crate.use_collision = true
	crate.position = _level.plan.start + Vector3(1.5, 0.5, 1.0)
	while _tick < TICKS:
		_tick += 1
		var place = _level.plan.start + Vector3.RIGHT.rotated(Vector3.UP, _tick / 90.0) * 6.0
		_player.position = _level.plan.ground_at(place)
		if _tick == 200:
			add_child(crate)
		if _tick % 150 == 0:
			ProwlServer.make_noise_at(self, _level.plan.noise, 60.0)
		OS.delay_usec(delay)
		await get_tree().physics_frame
		var places = _squad.members.map(func(hunter): return hunter.global_transform)
		_note("places", hash(var_to_bytes(places)))


func _note(what, detail):
	story.append("%d %s %s" % [_tick, what, detail])


func _listen(node, title):
	for each in ClassDB.class_get_signal_list(node.get_class(), true):
		var note = func(a = null, b = null, c = null, _d = null):
			_note(title + " " + each.name, [a, b, c].filter(func(one): return not one is Object))
		node.connect(each.name, note)


## Pairs start in the very same place, from which they have to part by chance.
func _add_hunter(index):
	var hunter = Node3D.new()
	hunter.position = _level.plan.ground_at(_level.plan.start + Vector3.BACK * (index / 2))
	hunter.rotation.y = index
	var eye = FovDetector.new()
	var ear = HearingDetector.new()
	var alert = AlertSystem.new()
	var agent = PursuitAgent.new()
	eye.position.y = 1.6
	alert.detectors = [eye, ear]
	agent.target_position = _level.plan.route[index / 2 % _level.plan.route.size()]
	for node in [eye, ear, alert, agent, FlankTactic.new()]:
		hunter.add_child(node)
		_listen(node, "%d" % index)
	var wander = func(): agent.target_position = _map.get_random_point(hunter.position, 12.0)
	agent.target_reached.connect(wander)
	alert.state_changed.connect(
		func(state):
			if state == AlertSystem.AlertState.ALERT and index >= HUNTERS / 2:
				hunter.get_child(4).target = _player
	)
	add_child(hunter)
	_squad.members.append(hunter)
