extends "../suite.gd"
## Times every public method, and the tick of every class, in a small and a large town of
## patrolling guards.
## Arguments are made up from their types, so a few calls are refused with a warning.

const Town := preload("../town/town.gd")
const Street := preload("../town/street.gd")
## Each town's blocks along a side, and its guards.
const SIZES := {small = [6, 30], large = [45, 1000]}
## Arguments that need more than the right type.
const NUMBERS := {delta = 1.0 / 60.0, id = 0}
const METRES := {max_range = 15.0, spacing = 2.0}
## A level has one of each of these, apart from guards, whose tick the suite "town" times.
const UNCOPIED := [
	"ProwlServer", "PursuitMap", "PursuitMap2D", "PlatformerMap2D", "SightAccelerator", "ProwlGuard"
]
const WAYPOINTS := 30
const CALLS := 9
const COPIES := 100
const SHOWN_ROWS := 20

## The tests' list of classes has no type annotations, so it cannot be preloaded.
var _api: GDScript = load("res://tests/support/api.gd")
var _town: Town
var _guard: Node
var _player: Node


func run() -> void:
	for part: String in ["3d", "2d", "side"]:
		if not wants(part):
			continue
		var calls := {}
		var ticks := {}
		for size: String in SIZES:
			await _build(part, SIZES[size][0], SIZES[size][1])
			var kinds: Array = _api.call("classes").filter(_is_in_view)
			for kind: String in kinds:
				await _time_methods(kind, size, calls)
			# The guards' tick varies by more than most classes cost.
			for guard in get_tree().get_nodes_in_group("guards"):
				guard.free()
			for kind: String in kinds:
				if not kind in UNCOPIED:
					var row: Dictionary = ticks.get_or_add(kind, {node = kind})
					row[size] = await _time_tick(kind)
			_town.free()
		_report("The slowest methods in %s, µs" % part, calls.values())
		_report("%d more nodes in %s, µs per tick" % [COPIES, part], ticks.values())


func _is_in_view(kind: String) -> bool:
	if not ClassDB.is_parent_class(kind, "Node"):
		return kind == "ProwlServer"
	if _town is Street:
		return kind.begins_with("Platformer") or kind in ["ProwlGuard", "ProwlRoute"]
	if kind.begins_with("Platformer") or kind.ends_with("2D"):
		return not _town.is_3d and not kind.begins_with("Platformer")
	return (
		_town.is_3d
		or not (ClassDB.class_exists(kind + "2D") or ClassDB.is_parent_class(kind, "Node3D"))
	)


func _build(part: String, blocks: int, guards: int) -> void:
	var ground := "box" if part == "3d" else "2D"
	_town = Street.new(blocks) if part == "side" else Town.new(ground, blocks)
	add_child(_town)
	_player = _town.character(_town.crossing(Vector2i.ONE * (blocks - 1)))
	_player.add_to_group("player")
	_town.add_child(_player)
	for index in guards:
		_guard = _town.patrolling_guard(index)
		_guard.name = "Guard%d" % index
		_guard.add_to_group("guards")
		_town.add_child(_guard)
	await _town.bake()
	await wait_ticks(30)


func _on_new_character(kind: String, index: int) -> Node:
	var body := _town.character(_town.street_place(index) + Vector2.ONE)
	var node: Node = ClassDB.instantiate(kind)
	body.add_child(node)
	_town.add_child(body)
	return node


func _time_methods(kind: String, size: String, rows: Dictionary) -> void:
	var subject: Object = ProwlServer if kind == "ProwlServer" else _guard.find_child(kind)
	if _town.map.is_class(kind):
		subject = _town.map
	var extra: Node = null if subject else _on_new_character(kind, 0)
	if kind == "ProwlRoute":
		_add_waypoints(extra)
	await wait_ticks(3)
	for method: Dictionary in _api.call("methods", kind):
		var title: String = "%s.%s" % [kind, method.name]
		if method.name.begins_with("_") or _town.is_3d and method.name.ends_with("_2d"):
			continue
		var needed: Array = method.args.slice(0, method.args.size() - method.default_args.size())
		if not _town.is_3d and needed.any(_is_3d_only):
			continue
		var call := Callable(subject if subject else extra, method.name).bindv(
			needed.map(_value_for)
		)
		var times: Array[float] = []
		for index in CALLS:
			var start := Time.get_ticks_usec()
			call.call()
			times.append(Time.get_ticks_usec() - start)
			await wait_ticks(1)
		var row: Dictionary = rows.get_or_add(title, {method = title})
		row[size] = median(times)
		row[size + ", first call"] = times[0]
		await _town.settle()
	if extra:
		extra.get_parent().free()


## The route criss-crosses the whole town.
func _add_waypoints(route: Node) -> void:
	for index in WAYPOINTS:
		var waypoint: Node = ProwlWaypoint.new() if _town.is_3d else ProwlWaypoint2D.new()
		waypoint.set("position", _town.to_world(_town.street_place(index * 31)))
		route.add_child(waypoint)


func _is_3d_only(argument: Dictionary) -> bool:
	return argument.type == TYPE_VECTOR3 or argument["class_name"] == &"Node3D"


func _value_for(argument: Dictionary) -> Variant:
	var is_far: bool = argument.name in ["to", "target"]
	var place: Variant = _town.to_world(_town.place_of(_player if is_far else _guard))
	if argument.name == "json":
		return ProwlServer.save_state(_town)
	var values := {
		TYPE_OBJECT: _town if argument.name == "root" else _player,
		TYPE_FLOAT: METRES.get(argument.name, 8.0) * _town.metre(),
		TYPE_NIL: Vector2.RIGHT if argument.name == "input" else place,
		typeof(place): place,
		TYPE_PACKED_VECTOR2_ARRAY: [place],
		TYPE_PACKED_VECTOR3_ARRAY: [place],
		TYPE_STRING_NAME: argument.name,
	}
	var usual: Variant = (
		type_convert(values.get(argument.type), argument.type)
		if argument.type
		else values[TYPE_NIL]
	)
	return NUMBERS.get(argument.name, usual)


## What more nodes of a class add to Prowl's tick, each on a character that stands still.
func _time_tick(kind: String) -> float:
	var before := median(await prowl_ticks(18))
	var nodes := range(COPIES).map(func(index: int) -> Node: return _on_new_character(kind, index))
	await _town.settle()
	var after := median(await prowl_ticks(18))
	for node: Node in nodes:
		node.get_parent().free()
	await _town.settle()
	return (after - before) * 1000.0


func _report(table: String, rows: Array) -> void:
	var worst := func(row: Dictionary) -> float: return row.values().slice(1).max()
	rows.sort_custom(
		func(a: Dictionary, b: Dictionary) -> bool: return worst.call(a) > worst.call(b)
	)
	for row: Dictionary in rows.slice(0, SHOWN_ROWS):
		add_row(table, row)
