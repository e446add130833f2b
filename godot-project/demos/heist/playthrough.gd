extends Node
## Plays the heist twice with the player's own controls: with care, and then without.

const Guard := preload("characters/guard.gd")
const Thief := preload("characters/thief.gd")
const PATIENCE := 150.0

var _time := 0.0

@onready var _level := get_parent()
@onready var _thief: Thief = $"../Thief"
@onready var _map: PursuitMap = $"../PursuitMap"
## The tree outlasts the reloading of the level.
@onready var _aim: String = get_tree().get_meta(&"heist_aim", "escaped")


func _ready() -> void:
	_level.connect(&"ended", _on_ended)
	for guard: Guard in $"../Guards".get_children():
		guard.mind.mode_changed.connect(_tell_mode.bind(guard))
	await _until(_map.is_ready, "the bake")
	if _aim == "escaped":
		await _get_in()
		await _fetch_key()
		await _fetch_ruby()
		await _get_out()
	else:
		await _blunder()
	await _until(func() -> bool: return false, "the end")


func _physics_process(delta: float) -> void:
	_time += delta


func _get_in() -> void:
	await _go(Vector3(-9.2, 0, 11.8), Thief.Gait.SNEAK)
	await _throw(Vector2.RIGHT)
	await _go(Vector3(-13.4, 0, 12.6), Thief.Gait.SNEAK)
	await _until_mode("Gardener", ProwlGuard.GO_HOME)
	await _until_reached("Gardener", "Hedge")
	await _use_at(Vector3(-4.6, 0, 5.2), "Put out the lamp")
	await _go(Vector3(-6.5, 0, 3.9), Thief.Gait.SNEAK)
	await _climb(Vector2.UP)


func _fetch_key() -> void:
	await _go(Vector3(-5, 3.2, -3))
	await _until_reached("Librarian", "Sofa")
	await _use_at(Vector3(-3, 3.2, -10.3), "Take the key")
	await _use_at(Vector3(-5.2, 3.2, -9.4), "Put out the lamp")
	await _use_at(Vector3(-0.8, 3.2, -9.6), "Hide")
	await _until_reached("Librarian", "Sofa")
	_thief.use()
	await _go(Vector3(1.5, 3.2, -2.6))
	await _take_down("Librarian", "Books")


func _fetch_ruby() -> void:
	await _go(Vector3(-8.35, 3.2, -7))
	await _until_reached("Watchman", "TopStairs")
	await _take_lift_up()
	await _go(Vector3(-7.6, 6.4, -4.4), Thief.Gait.SNEAK)
	await _take_down("Curator", "Windows")
	await _use_at(Vector3(2.4, 6.4, -6.4), "Put out the lamp")
	await _use_at(Vector3(6.5, 6.4, -3.5), "Take the ruby")


func _get_out() -> void:
	await _go(Vector3(9, 3.2, -9))
	await _go(Vector3(-8.6, 3.2, 1.5))
	await _steer_to(Vector3(-11.6, 2.15, 1.8))
	await _until_reached("Gardener", "Hedge")
	await _steer_to(Vector3(-11.6, 0, 5))
	await _go(Vector3(-11, 0, 14.4))


func _blunder() -> void:
	await _go(Vector3(-2.2, 0, 11), Thief.Gait.RUN)
	await _go(Vector3(-2.6, 0, 5), Thief.Gait.RUN)
	await _until(func() -> bool: return _thief.health < Thief.FULL_HEALTH, "a hit")
	await _go(Vector3(9, 0, 6), Thief.Gait.RUN)


func _take_down(guard_name: String, waypoint_name: String) -> void:
	await _until_reached(guard_name, waypoint_name)
	await _wait(0.7)
	var back: Node3D = _guard(guard_name).get_node("Back")
	await _go(back.global_position + Vector3.DOWN, Thief.Gait.SNEAK)
	await _use("Take down")


func _take_lift_up() -> void:
	var car: Node3D = $"../House/Lift/Car"
	await _use("Call the lift")
	await _until(func() -> bool: return is_equal_approx(car.position.y, 3.2), "the lift")
	await _steer_to((car.get_node("Up") as Node3D).global_position)
	await _use("Go up")
	await _until(func() -> bool: return is_equal_approx(car.position.y, 6.4), "the top floor")
	await _steer_to(car.global_position + Vector3.BACK * 2.3)


func _throw(way: Vector2) -> void:
	_thief.heading = way
	await _wait(0.3)
	_thief.heading = Vector2.ZERO
	_tell("Thief: Throw a stone")
	_thief.throw_stone()


func _climb(way: Vector2) -> void:
	_thief.heading = way
	await _wait(0.6)
	_thief.climb()
	await _until(func() -> bool: return not _thief.climber.is_busy(), "the top")
	_thief.heading = Vector2.ZERO


## Follows the guards' own navmesh.
func _go(place: Vector3, gait := Thief.Gait.WALK) -> void:
	var profile := PursuitProfile.new()
	profile.keys = ["key"]
	profile.allowed_links = 0
	_thief.gait = gait
	var step := func() -> bool:
		for corner in _map.find_path(_thief.position, place, profile).points.slice(1):
			if not _head_for(corner):
				return false
		return true
	await _until(step, "a way to %s" % place)


func _steer_to(place: Vector3) -> void:
	_thief.gait = Thief.Gait.WALK
	await _until(_head_for.bind(place), "a straight way to %s" % place)


## Opens a door that is ahead, and tells whether the thief is there.
func _head_for(place: Vector3) -> bool:
	var gap := Vector2(place.x - _thief.position.x, place.z - _thief.position.z)
	_thief.heading = gap.normalized() if gap.length() > 0.15 else Vector2.ZERO
	if _thief.handle and _thief.handle.prompt in ["Open the door", "Unlock"]:
		var to_door := _thief.handle.get_parent_node_3d().global_position - _thief.position
		if Vector2(to_door.x, to_door.z).normalized().dot(_thief.heading) > 0.6:
			_thief.use()
	return _thief.heading == Vector2.ZERO


func _use_at(place: Vector3, prompt: String) -> void:
	await _go(place)
	await _use(prompt)


func _use(prompt: String) -> void:
	await _until(func() -> bool: return _thief.handle and _thief.handle.prompt == prompt, prompt)
	_tell("Thief: " + prompt)
	_thief.use()
	await _wait(0.3)


func _until_reached(guard_name: String, waypoint_name: String) -> void:
	var reached: Array[StringName] = []
	var note := func(waypoint: Node) -> void: reached.append(waypoint.name)
	_guard(guard_name).mind.waypoint_reached.connect(note)
	await _until(func() -> bool: return waypoint_name in reached, waypoint_name)
	_guard(guard_name).mind.waypoint_reached.disconnect(note)


func _until_mode(guard_name: String, mode: ProwlGuard.Mode) -> void:
	await _until(func() -> bool: return _guard(guard_name).mind.get_mode() == mode, guard_name)


func _wait(seconds: float) -> void:
	var end := _time + seconds
	await _until(func() -> bool: return _time >= end, "time")


func _until(is_done: Callable, what: String) -> void:
	var deadline := _time + PATIENCE
	while not is_done.call() and not _level.get(&"outcome"):
		if _time > deadline:
			push_error("The scripted thief at %s waited in vain for %s." % [_thief.position, what])
			get_tree().quit(1)
		await get_tree().physics_frame


func _guard(guard_name: String) -> Guard:
	return _level.get_node("Guards/" + guard_name)


func _tell_mode(mode: ProwlGuard.Mode, guard: Guard) -> void:
	if not _level.get(&"outcome"):
		_tell("%s: %s" % [guard.name, ClassDB.class_get_enum_constants("ProwlGuard", "Mode")[mode]])


func _tell(event: String) -> void:
	print("%6.2f s  %s" % [_time, event])


func _on_ended(outcome: String) -> void:
	print(outcome)
	await get_tree().create_timer(2.0, true, true).timeout
	if outcome != _aim:
		push_error("The scripted thief was not to be %s." % outcome)
		get_tree().quit(1)
	elif outcome == "escaped":
		get_tree().set_meta(&"heist_aim", "caught")
		get_tree().reload_current_scene()
	else:
		get_tree().quit()
