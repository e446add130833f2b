extends RefCounted
## Passes a ready guard's exports on to its `ProwlGuard`, in 2D or in 3D.

const NUMBERS: Array[StringName] = [&"walk_speed", &"run_speed", &"look_time", &"search_time"]

var mind: ProwlGuard

var _body: Node
## A route with a waypoint at each place of the guard's `route`, once that has had any.
var _places: ProwlRoute
var _passed := {&"role": ProwlGuard.Role.MELEE}


## `defaults` are those of the guard's own `NUMBERS`.
func _init(body: Node, defaults: Array[float]) -> void:
	_body = body
	mind = part_of(body, "ProwlGuard")
	mind.enabled = true
	mind.pauses_with_parent = true
	for index in NUMBERS.size():
		var key := NUMBERS[index]
		# What is set on the mind stays, unless it is set on the guard too.
		if mind.get(key) != ClassDB.class_get_property_default_value(&"ProwlGuard", key):
			_passed[key] = defaults[index]


## The child that is named after its class. A copy of an earlier release's scene may lack it.
static func part_of(body: Node, type: String) -> Node:
	if not body.has_node(type):
		var part: Node = ClassDB.instantiate(type)
		part.name = type
		body.add_child(part)
	return body.get_node(type)


## What the guard's own `mode` is now, given what it was.
func plain_mode(last: int) -> int:
	match mind.get_mode():
		ProwlGuard.Mode.ATTACK, ProwlGuard.Mode.FLEE:
			return ProwlGuard.Mode.CHASE
		ProwlGuard.Mode.DOWN, ProwlGuard.Mode.MANUAL:
			return last
	return mind.get_mode()


## Passes on only what has changed.
func update() -> void:
	var route: ProwlRoute = _body.get(&"patrol_route")
	var settings := {&"route": route if route else _places}
	for key in NUMBERS + ([&"squad", &"role"] as Array[StringName]):
		settings[key] = _body.get(key)
	for key: StringName in [&"walk_speed", &"run_speed"]:
		# To the mind, 0 is the usual speed.
		settings[key] = maxf(settings[key], 0.001)
	for key: StringName in settings:
		if not is_same(settings[key], _passed.get(key)):
			mind.set(key, settings[key])
	_passed = settings
	var team: StringName = _body.get(&"team")
	for part in _body.get_children() + _body.find_children("FovDetector*"):
		if team and "team" in part:
			part.set(&"team", team)


## Takes a `PackedVector2Array` or a `PackedVector3Array` of global places.
func follow(places: Variant) -> void:
	if not _places:
		_places = ProwlRoute.new()
		_body.add_child(_places, false, Node.INTERNAL_MODE_BACK)
		update()
	for old in _places.get_children():
		_places.remove_child(old)
		old.queue_free()
	for place: Variant in places:
		var waypoint: Node = ClassDB.instantiate("ProwlWaypoint" + ("" if _body is Node3D else "2D"))
		waypoint.set(&"position", place)
		_places.add_child(waypoint)
