extends "../suite.gd"
## Whole enemies in a town: the engine's whole tick, with bodies that are moved and cones
## that are built.
##
## PROWL_CONTENDERS, such as "chasers,patrol", picks some of the contenders.

const Town := preload("town.gd")
const Street := preload("street.gd")
## Each part's ground, its blocks along a side, and its enemies.
const PARTS := {
	"3d": ["box", 20, 500],
	"2d": ["2D", 20, 500],
	"side": ["side", 20, 500],
	"mesh": ["mesh", 20, 500],
	"hills": ["hills", 20, 500],
	"small": ["box", 6, 30],
	"large": ["box", 45, 5000],
}
const CHASE_SPEED := 3.5
const WARM_TICKS := 60
const TIMED_TICKS := 180

var _town: Town
var _count := 0
var _player: Node
var _player_place := Vector2.ZERO
## The least share of a contender's enemies that made progress.
var _least_progress := 1.0


func run() -> void:
	ProwlServer.headless_cones = true
	for part: String in PARTS:
		if wants(part) and not (part in ["2d", "side"] and is_jolt()):
			await _compare(part)


func _physics_process(delta: float) -> void:
	if is_instance_valid(_player):
		_player_place.x += 2.0 * delta
		_player.set("position", _town.to_world(_player_place))


func _compare(part: String) -> void:
	var setup: Array = PARTS[part]
	_town = Street.new(setup[1]) if part == "side" else Town.new(setup[0], setup[1])
	_count = setup[2]
	_least_progress = 1.0
	add_child(_town)
	await _town.bake()
	var contenders := {
		none = time_ticks.bind(TIMED_TICKS),
		engine = _chase_by_engine,
		chasers = _chase.bind("chasers", _prowl_chaser),
		patrol = _guard.bind("patrol"),
		search = _guard.bind("search"),
		cones = _guard.bind("cones"),
	}
	var picked := OS.get_environment("PROWL_CONTENDERS").split(",", false)
	for contender: String in contenders.keys():
		if contender == "engine" and part == "large" or picked and not contender in picked:
			contenders.erase(contender)
	_report(part, await race(contenders, 1 if picked else 3))
	_town.free()


func _report(part: String, times: Dictionary) -> void:
	var row := {town = part, enemies = _count}
	for contender: String in ["engine", "chasers", "patrol", "search", "cones"]:
		row[contender] = times.get(contender, "")
	for ratio: String in [
		"engine / chasers", "engine / patrol", "search / patrol", "cones / patrol"
	]:
		var pair := Array(ratio.split(" / "))
		row[ratio] = times[pair[0]] / times[pair[1]] if times.has_all(pair) else ""
	row["least share that made progress"] = _least_progress
	add_row("Whole enemies: ms per tick", row)


func _check(contender: String, has_made_progress: Array) -> void:
	_least_progress = minf(_least_progress, require_progress(contender, has_made_progress))


func _chase_by_engine() -> float:
	var region: Node = await _town.bake_for_engine()
	# Prowl must not follow the engine's bodies, or the engine would be charged for that.
	_town.map.free()
	var time := await _chase("engine", _engine_chaser)
	region.free()
	return time


func _engine_chaser(index: int) -> Node:
	var body := _town.character(_town.street_place(index))
	body.set_script(_town.engine_chaser_script())
	body.set("target", _player)
	body.set("wait", index)
	return body


func _prowl_chaser(index: int) -> Node:
	var body := _town.character(_town.street_place(index))
	var agent := _town.new_agent()
	agent.set("target", _player)
	agent.set("move_speed", CHASE_SPEED * _town.metre())
	body.add_child(agent)
	return body


## The player walks along a street in the middle of the town.
func _add_player(parent: Node) -> void:
	_player_place = _town.crossing(Vector2i.ONE * floori(_town.blocks / 2.0)) + Vector2(0, -1.2)
	_player = _town.character(_player_place)
	parent.add_child(_player)


## A chaser has made progress if it has reached the player, or has come nearer at half its speed.
func _chase(contender: String, make: Callable) -> float:
	var crew := Node.new()
	_add_player(crew)
	for index in _count:
		crew.add_child(make.call(index))
	add_child(crew)
	await _warm_up()
	var starts := places_of(crew.get_children().slice(1))
	var time := await time_ticks(TIMED_TICKS)
	var ends := places_of(crew.get_children().slice(1))
	var goal: Variant = _player.get("position")
	_player = null
	crew.free()
	if not is_instance_valid(_town.map):
		await _town.bake()
	var gain := 0.5 * CHASE_SPEED * TIMED_TICKS / 60.0 * _town.metre()
	_check(contender, closings_in(_town.map, starts, ends, goal, gain, 6.0 * _town.metre()))
	return time


func _warm_up() -> void:
	await wait_ticks(3)
	if is_instance_valid(_town.map):
		await _town.settle()
	await wait_ticks(WARM_TICKS)


## Ready guards walk round a block each. A guard has made progress if it is in its mode and has
## moved a metre.
func _guard(contender: String) -> float:
	var searches := contender == "search"
	var shows_cones := contender == "cones"
	var crew := Node.new()
	_add_player(crew)
	_player.add_to_group("player")
	# The guards look for the player, who keeps behind the last row of houses.
	_player_place = Vector2(1, 1)
	var guards: Array[Node] = []
	for index in _count:
		guards.append(_ready_guard(index, shows_cones))
		crew.add_child(guards[-1])
	if shows_cones:
		crew.add_child(_camera_over_town())
	add_child(crew)
	await _warm_up()
	for guard in guards if searches else []:
		var report := "report" if _town.is_3d else "report_2d"
		guard.get_node("AlertSystem").call(report, guard.get("global_position"))
		guard.set("mode", ProwlGuard.SEARCH)
	await wait_ticks(WARM_TICKS)
	var starts := guards.map(_town.place_of)
	var time := await time_ticks(TIMED_TICKS)
	# A searcher stands and looks round at each place, so it gets longer to show that it moves.
	await wait_ticks(TIMED_TICKS if searches else 0)
	var mode := ProwlGuard.SEARCH if searches else ProwlGuard.PATROL
	var has_made_progress := func(index: int) -> bool:
		var moved := _town.place_of(guards[index]).distance_to(starts[index])
		return guards[index].get("mode") == mode and moved > 1.0
	_check(contender, range(_count).map(has_made_progress))
	_player = null
	crew.free()
	return time


func _ready_guard(index: int, shows_cone: bool) -> Node:
	var guard := _town.patrolling_guard(index)
	guard.find_child("FovDisplay*").set("visible", shows_cone)
	return guard


## With this camera every cone is on screen, so each is built although nothing is drawn.
func _camera_over_town() -> Node:
	var side := _town.width()
	if _town.is_3d:
		var camera := Camera3D.new()
		camera.position = Vector3(side / 2.0, side, side / 2.0)
		camera.rotation.x = -PI / 2.0
		return camera
	var camera_2d := Camera2D.new()
	camera_2d.position = _town.to_world(_town.crossing(Vector2i.ONE * _town.blocks) / 2.0)
	camera_2d.zoom = Vector2.ONE * 500.0 / (side * _town.metre())
	return camera_2d
