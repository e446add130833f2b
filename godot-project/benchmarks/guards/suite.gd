extends "../suite.gd"
## Guards' minds and `find_cover`, against the same in GDScript.

const GUARD := preload("res://addons/prowl/scenes/guard_3d.tscn")
const ScriptedCover := preload("scripted_cover.gd")
const ScriptedPatrol := preload("scripted_patrol.gd")
const WARREN := "res://tests/support/levels/warren.gd"
const QUERIES := 400

var _level: Node3D
var _map: PursuitMap


func run() -> void:
	if wants("patrol"):
		await _build(Vector2(200, 200), [])
		var contenders := {}
		for contender: String in ["none", "ProwlGuard", "ready scene", "script"]:
			contenders[contender] = _patrol.bind(contender)
		var times := await race(contenders, 9)
		times["ProwlGuard / script"] = times.ProwlGuard / times.script
		add_row("1,000 patrolling guards: ms per tick", times)
	if wants("cover"):
		for rooms: Vector2i in [Vector2i(7, 6), Vector2i(21, 20)]:
			await _cover(rooms)
	if wants("search"):
		for count: int in [3, 30, 300]:
			await _search(count)
	if wants("saving"):
		for count: int in [10, 1000]:
			await _save(count)


func _build(size: Vector2, blocks: Array) -> void:
	if _level:
		_level.free()
	_level = Node3D.new()
	add_child(_level)
	for block: Array in blocks + [[Rect2(Vector2.ZERO, size), -1.0]]:
		var rect: Rect2 = block[0]
		var box := BoxShape3D.new()
		box.size = Vector3(rect.size.x, absf(block[1]), rect.size.y)
		var shape := CollisionShape3D.new()
		shape.shape = box
		var body := StaticBody3D.new()
		body.position = Vector3(rect.get_center().x, block[1] / 2.0, rect.get_center().y)
		body.add_child(shape)
		_level.add_child(body)
	_map = PursuitMap.new()
	_level.add_child(_map)
	await _map.baked


func _build_rooms(rooms: Vector2i) -> void:
	var plan: RefCounted = (load(WARREN) as GDScript).new(1, rooms)
	await _build(plan.get("size"), plan.get("blocks"))


func _guard(place: Vector3, script: Script) -> Node3D:
	var body: Node3D = GUARD.instantiate()
	body.set_script(script)
	body.get_node("FovDetector/FovDisplay").free()
	body.position = place
	return body


## Each guard walks 5 m to and fro.
func _patrol(contender: String) -> float:
	var crew := Node3D.new()
	var scripts := {
		"script": ScriptedPatrol, "ready scene": load(GUARD.resource_path.replace(".tscn", ".gd"))
	}
	var bodies: Array[Node3D] = []
	for index in 0 if contender == "none" else 1000:
		var place := Vector3(5 + index % 32 * 6, 0, 5 + floorf(index / 32.0) * 6)
		var stops := PackedVector3Array([place + Vector3.RIGHT * 5, place])
		var body := _guard(place, scripts.get(contender))
		bodies.append(body)
		body.set("route", stops)
		if contender == "ProwlGuard":
			var mind: ProwlGuard = body.get_node("ProwlGuard")
			mind.route = ProwlRoute.new()
			crew.add_child(mind.route)
			for stop in stops:
				var waypoint := ProwlWaypoint.new()
				waypoint.position = stop
				mind.route.add_child(waypoint)
		elif contender != "ready scene":
			body.get_node("ProwlGuard").free()
		crew.add_child(body)
	_level.add_child(crew)
	await wait_ticks(60)
	var starts := places_of(bodies)
	var time := await time_ticks(120)
	var has_walked := func(index: int) -> bool:
		return bodies[index].position.x > starts[index].x + 1
	require_progress(contender, range(bodies.size()).map(has_walked))
	crew.free()
	return time


func _engine_region() -> NavigationRegion3D:
	var region := bake_engine_region(_level)
	_level.add_child(region)
	var navigation := region.get_navigation_map()
	while (
		NavigationServer3D.map_get_iteration_id(navigation) == 0
		or (
			NavigationServer3D.map_get_closest_point_owner(navigation, Vector3.ONE)
			!= region.get_rid()
		)
	):
		await wait_ticks(30)
	return region


func _cover(rooms: Vector2i) -> void:
	await _build_rooms(rooms)
	var peer := ScriptedCover.new(await _engine_region())
	var places := _map.get_reachable_points(Vector3(1, 0, 1), 1000, 1.5)
	var pairs: Array[PackedVector3Array] = []
	seed(1)
	for query in QUERIES:
		var from := places[randi() % places.size()]
		var near := _map.get_reachable_points(from, 15, 1)
		pairs.append(PackedVector3Array([from, near[randi() % near.size()]]))
	var answers := {prowl = [], script = []}
	var contenders := {
		prowl = _ask.bind(_map.find_cover, pairs, answers.prowl),
		script = _ask.bind(peer.find, pairs, answers.script),
	}
	var row := {rooms = rooms.x * rooms.y}.merged(await race(contenders, 7))
	row["script / prowl"] = row.script / row.prowl
	for contender: String in answers:
		var walks: Array = range(QUERIES).map(_walk.bind(pairs, answers[contender])).filter(
			is_finite
		)
		row[contender + " finds"] = walks.size()
		row[contender + " walk, m"] = mean(walks)
	add_row("find_cover within 12 m, %d times: µs each" % QUERIES, row)


func _walk(index: int, pairs: Array[PackedVector3Array], answers: Array) -> float:
	var place: Vector3 = answers[index]
	return _map.find_path(pairs[index][0], place).length if place.is_finite() else INF


func _ask(find: Callable, pairs: Array[PackedVector3Array], answers: Array) -> float:
	answers.clear()
	var start := Time.get_ticks_usec()
	for pair in pairs:
		answers.append(find.call(pair[0], pair[1], 12.0))
	return float(Time.get_ticks_usec() - start) / pairs.size()


## Squads of three, each from its own report.
func _search(count: int) -> void:
	await _build_rooms(Vector2i(21, 20))
	var places := _map.get_reachable_points(Vector3(1, 0, 1), 1000, 1.5)
	var alerts := {}
	var squad: AlertSquad
	for index in count:
		if index % 3 == 0:
			squad = AlertSquad.new()
			_level.add_child(squad)
		var first := floori(index / 3.0) * 3 * places.size() / count
		var body := _guard(places[first + index % 3], null)
		var mind: ProwlGuard = body.get_node("ProwlGuard")
		mind.search_time = 20.0
		mind.squad = squad
		_level.add_child(body)
		alerts[body.get_node("AlertSystem")] = places[first]
	await wait_ticks(60)
	var idle := mean(await prowl_ticks(60))
	for alert: AlertSystem in alerts:
		alert.report(alerts[alert])
	var times := await prowl_ticks(1000)
	var row := {guards = count, idle = idle, mean = mean(times), worst = times.max()}
	add_row("Searching 420 rooms: Prowl's ms per tick, with moving the bodies", row)


## The peer finds the guards by a group, and writes the little that a script can read of each.
func _save(count: int) -> void:
	await _build(Vector2(200, 200), [])
	for index in 20_000:
		_level.add_child(Node3D.new())
	for index in count:
		var body := _guard(Vector3(5 + index % 32 * 6, 0, 5 + floorf(index / 32.0) * 6), null)
		body.set_meta("prowl_id", index)
		body.add_to_group("saved")
		_level.add_child(body)
	var first: ProwlGuard = get_tree().get_first_node_in_group("saved").get_node("ProwlGuard")
	first.change_mode(ProwlGuard.SEARCH)
	await wait_ticks(60)
	var text := ProwlServer.save_state(_level)
	var contenders := {
		save_state = _time.bind(ProwlServer.save_state.bind(_level)),
		load_state = _time.bind(ProwlServer.load_state.bind(_level, text)),
		script = _time.bind(_save_by_script),
	}
	var row := {guards = count, kB = text.length() / 1000.0}.merged(await race(contenders, 9))
	row["save_state / script"] = row.save_state / row.script
	add_row("Saving a level of 20,000 nodes, with one search: ms", row)


func _save_by_script() -> String:
	var state := {}
	for body in get_tree().get_nodes_in_group("saved"):
		var alert: AlertSystem = body.get_node("AlertSystem")
		var agent: PursuitAgent = body.get_node("PursuitAgent")
		state[body.get_meta("prowl_id")] = {
			mode = (body.get_node("ProwlGuard") as ProwlGuard).get_mode(),
			level = alert.suspicion_level,
			last_known = alert.get_last_known_position(),
			goal = agent.target_position,
			home = agent.home_position,
		}
	return JSON.stringify(state, "  ")


func _time(work: Callable) -> float:
	var start := Time.get_ticks_usec()
	work.call()
	return (Time.get_ticks_usec() - start) / 1000.0
