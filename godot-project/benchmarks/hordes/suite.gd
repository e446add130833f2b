extends "../suite.gd"
## Hordes chase a moving target among 1,500 rocks on 200 m, and on the 2D benchmark's tiles. The
## peer is a script that only moves and turns as many MultiMesh instances in straight lines.
## In a fight, 500 bullets are tested in each tick, and 200 members die and are spawned anew.
## The part "blasts" throws a horde that stands on one bare floor.
## The part "blocking" times `would_block` against a path.

const TopDown := preload("../top_down/suite.gd")
const SIDE := 200.0
## Each has its `members`, its `threads`, how many `kinds` share those, and whether it `fights`.
const TRIALS: Array[Dictionary] = [
	{members = 10_000, threads = 2, kinds = 1, fights = false},
	{members = 10_000, threads = 1, kinds = 1, fights = false},
	{members = 10_000, threads = 2, kinds = 3, fights = false},
	{members = 10_000, threads = 2, kinds = 1, fights = true},
	{members = 100_000, threads = 2, kinds = 1, fights = false},
	{members = 100_000, threads = 2, kinds = 1, fights = true},
]
## The radii of the kinds, as multiples of the default.
const KIND_SIZES: Array[float] = [1.0, 0.8, 1.25]
const BLASTED_MEMBERS := 20_000

var _rng := RandomNumberGenerator.new()
var _is_3d := true
var _level: Node
var _map: Node
var _target: Node


func run() -> void:
	for part: String in ["3d", "2d"]:
		if wants(part):
			_is_3d = part == "3d"
			await _build()
			await _measure(part.to_upper())
			_level.free()
	if wants("blocking"):
		for is_3d: bool in [true, false]:
			_is_3d = is_3d
			await _build()
			_measure_blocking()
			_level.free()
	if wants("blasts"):
		for is_3d: bool in [true, false]:
			_is_3d = is_3d
			await _measure_blasts(1, 100.0)
			await _measure_blasts(1000, 2.0)


func _build() -> void:
	_rng.seed = 1
	_level = Node3D.new() if _is_3d else TopDown.new()
	add_child(_level)
	if _is_3d:
		_add_box(Vector3(SIDE, 1, SIDE), Transform3D(Basis(), Vector3.DOWN / 2))
		for rock in 1500:
			var size := Vector3(_rng.randf_range(0.6, 2), 3, _rng.randf_range(0.6, 2))
			_add_box(size, Transform3D(Basis(Vector3.UP, _rng.randf() * TAU), _spot()))
	else:
		(_level as TopDown).build()
	_map = PursuitMap.new() if _is_3d else PursuitMap2D.new()
	_target = Node3D.new() if _is_3d else Node2D.new()
	_level.add_child(_map)
	_level.add_child(_target)
	while not _map.call("is_ready"):
		OS.delay_msec(1)
		await wait_ticks(1)


func _add_box(size: Vector3, place: Transform3D) -> void:
	var body := StaticBody3D.new()
	var box := BoxShape3D.new()
	box.size = size
	body.shape_owner_add_shape(body.create_shape_owner(body), box)
	body.transform = place
	_level.add_child(body)


func _place(share: Vector2) -> Variant:
	if _is_3d:
		return Vector3(share.x - 0.5, 0, share.y - 0.5) * SIDE
	return share * TopDown.SIDE * TopDown.CELL


func _spot() -> Variant:
	return _place(Vector2(_rng.randf(), _rng.randf()))


## The hordes and the script take turns of half a second, after two seconds that are left out.
func _measure(title: String) -> void:
	var armies: Array[Node] = []
	var bytes: Array[float] = []
	var times := TRIALS.map(func(_trial: Dictionary) -> Array: return [])
	var script: Array[float] = []
	for trial in TRIALS:
		var before: float = Performance.get_custom_monitor("Prowl/memory_kib")
		armies.append(_muster(trial))
		await _chase(armies[-1], 0, 120, false)
		var taken: float = Performance.get_custom_monitor("Prowl/memory_kib") - before
		bytes.append(taken * 1024 / trial.members)
	var starts := armies.map(_sample_of)
	for first in range(120, 720, 30):
		script.append_array(await _script_ticks(10_000))
		for index in armies.size():
			var ticks := await _chase(armies[index], first, 30, TRIALS[index].fights)
			# Its first ticks find the caches full of another horde.
			times[index].append_array(ticks.slice(2))
	for index in armies.size():
		var trial := TRIALS[index]
		if not trial.fights:
			_require_approach(starts[index], _sample_of(armies[index]), trial.members)
		var usual := median(times[index])
		var row := trial.merged({median = usual})
		row.merge({"p99 / median": percentile(times[index], 0.99) / usual})
		row.merge({"/ first row": usual / median(times[0]), "script for 10,000": median(script)})
		add_row(title + ": ms per tick", row.merged({"bytes each": bytes[index]}))


## Each obstacle is a hundredth of the level's side, and lies on the path between the two points.
func _measure_blocking() -> void:
	var size: Variant = _place(Vector2.ONE * 0.01) - _place(Vector2.ZERO)
	var spent := Vector2.ZERO
	for attempt in 1000:
		var from: Variant = _map.call("get_closest_point", _spot())
		var to: Variant = _map.call("get_closest_point", _spot())
		var start := Time.get_ticks_usec()
		var points: Variant = _map.call("find_path", from, to).points
		spent.x += Time.get_ticks_usec() - start
		var corner: Variant = points[points.size() >> 1] - size / 2
		var box: Variant = AABB(corner, size + Vector3.UP * 3) if _is_3d else Rect2(corner, size)
		start = Time.get_ticks_usec()
		_map.call("would_block", box, from, to)
		spent.y += Time.get_ticks_usec() - start
	var row := {view = "3D" if _is_3d else "2D", would_block = spent.y / 1e3}
	add_row("us for each", row.merged({find_path = spent.x / 1e3, ratio = spent.y / spent.x}))


## The places of a horde's first 200 members.
func _sample_of(army: Node) -> Array:
	var horde := army.get_child(0)
	var place_of := func(id: int) -> Variant: return horde.call("get_member_position", id)
	return Array(horde.call("get_ids").slice(0, 200)).map(place_of)


## Members have to close in by a metre each second, unless they are in the mass round the target.
func _require_approach(starts: Array, ends: Array, count: int) -> void:
	var metre := 1.0 if _is_3d else TopDown.CELL
	var goal: Variant = _target.get("position")
	var mass_radius := 0.6 * sqrt(count) * metre
	require_progress("horde", closings_in(_map, starts, ends, goal, 10.0 * metre, mass_radius))


## A node with a horde of each kind under it.
func _muster(trial: Dictionary) -> Node:
	var army := Node.new()
	_level.add_child(army)
	_rng.seed = 2
	for kind: int in trial.kinds:
		var horde: Node = PursuitHorde.new() if _is_3d else PursuitHorde2D.new()
		horde.set("targets", [_target])
		horde.set("radius", horde.get("radius") * KIND_SIZES[kind])
		horde.set("max_threads", trial.threads)
		horde.set("multimesh", MultiMesh.new())
		army.add_child(horde)
		for index: int in trial.members / trial.kinds:
			horde.call("spawn", _spot())
	return army


## The target walks a circle of a tenth of the level's side.
func _chase(army: Node, first: int, count: int, fights: bool) -> Array[float]:
	var times: Array[float] = []
	army.process_mode = PROCESS_MODE_INHERIT
	await wait_ticks(3)
	while _map.call("is_baking"):
		await wait_ticks(1)
	for tick in range(first, first + count):
		_target.set("position", _place(Vector2.ONE / 2 + Vector2.from_angle(tick / 300.0) / 10))
		var fighting := _fight(army.get_child(0)) if fights else 0.0
		times.append(fighting + (await prowl_ticks(1))[0])
	army.process_mode = PROCESS_MODE_DISABLED
	return times


## Returns the milliseconds that the horde's calls have taken.
func _fight(horde: Node) -> float:
	var bullets := range(500).map(func(_index: int) -> Variant: return _spot())
	var flight: Variant = _place(Vector2(0.505, 0.5)) - _place(Vector2(0.5, 0.5))
	var ids: PackedInt64Array = horde.call("get_ids")
	var first := _rng.randi_range(0, ids.size() - 200)
	var places: Variant = PackedVector3Array() if _is_3d else PackedVector2Array()
	places.append_array(bullets.slice(0, 200))
	var start := Time.get_ticks_usec()
	for bullet: Variant in bullets:
		horde.call("intersect_ray", bullet, bullet + flight)
	horde.call("damage_members", ids.slice(first, first + 200), 1.0)
	horde.call("spawn_many", places)
	return (Time.get_ticks_usec() - start) / 1e3


func _script_ticks(count: int) -> Array[float]:
	var figures := MultiMesh.new()
	figures.transform_format = MultiMesh.TRANSFORM_3D if _is_3d else MultiMesh.TRANSFORM_2D
	figures.instance_count = count
	var places := range(count).map(func(_index: int) -> Variant: return _spot())
	var in_3d := PackedVector3Array(places if _is_3d else [])
	var in_2d := PackedVector2Array([] if _is_3d else places)
	var times: Array[float] = []
	for tick in 20:
		var start := Time.get_ticks_usec()
		for index in in_3d.size():
			var way := -in_3d[index].normalized()
			in_3d[index] += way * 0.001
			figures.set_instance_transform(index, Transform3D(Basis.looking_at(way), in_3d[index]))
		for index in in_2d.size():
			var way := -in_2d[index].normalized()
			in_2d[index] += way * 0.03
			figures.set_instance_transform_2d(index, Transform2D(way.angle(), in_2d[index]))
		times.append((Time.get_ticks_usec() - start) / 1e3)
		await wait_ticks(1)
	return times


## Sets off `count` blasts of `radius` metres in one tick, and follows the horde for three seconds.
func _measure_blasts(count: int, radius: float) -> void:
	var metre := 1.0 if _is_3d else 32.0
	var horde := await _stand_on_bare_floor(metre)
	var before: float = Performance.get_custom_monitor("Prowl/memory_kib")
	var start := Time.get_ticks_usec()
	for blast in count:
		var center: Variant = _spot_within(0.0 if count == 1 else 50.0 * metre)
		horde.call("apply_blast", center, radius * metre, 10.0 * metre)
	var calls := (Time.get_ticks_usec() - start) / 1e3
	var times: Array[float] = []
	var most := before
	for tick in 180:
		times.append_array(await prowl_ticks(1))
		most = maxf(most, Performance.get_custom_monitor("Prowl/memory_kib"))
	var row := {"view": "3D" if _is_3d else "2D", "blasts": count, "the calls": calls}
	row.merge({"median tick": median(times), "worst tick": times.max()})
	add_row("Blasts among 20,000: ms", row.merged({"MiB taken": (most - before) / 1024}))
	_level.free()


func _stand_on_bare_floor(metre: float) -> Node:
	_level = Node3D.new()
	add_child(_level)
	if _is_3d:
		_add_box(Vector3(SIDE, 1, SIDE), Transform3D(Basis(), Vector3.DOWN / 2))
		_map = PursuitMap.new()
	else:
		_map = PursuitMap2D.new()
		_map.set("bake_bounds", Rect2(-Vector2.ONE * SIDE * metre / 2, Vector2.ONE * SIDE * metre))
	_level.add_child(_map)
	while not _map.call("is_ready"):
		OS.delay_msec(1)
		await wait_ticks(1)
	var horde: Node = PursuitHorde.new() if _is_3d else PursuitHorde2D.new()
	horde.set("max_threads", 1)
	_level.add_child(horde)
	_rng.seed = 3
	for index in BLASTED_MEMBERS:
		horde.call("spawn", _spot_within(50.0 * metre))
	await wait_ticks(10)
	return horde


## A random place in the square that reaches this far from the origin.
func _spot_within(reach: float) -> Variant:
	var spot := Vector2(_rng.randf_range(-reach, reach), _rng.randf_range(-reach, reach))
	if _is_3d:
		return Vector3(spot.x, 0, spot.y)
	return spot
