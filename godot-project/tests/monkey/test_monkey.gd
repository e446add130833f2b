extends "../support/views.gd"
## A monkey test. It sets random properties, calls random methods, and adds, moves and frees random
## nodes of every class, between ticks and from inside every signal and hook. Warnings are expected,
## since much of that is bad input. A crash, a panic or an error is not.
##
## PROWL_SEEDS="40 60" picks seeds, and PROWL_TRACE=1 prints each action.

const Api := preload("../support/api.gd")
const Values := preload("values.gd")
## Signals that have to come in turns.
const PAIRS := {
	attack_started = "attack_ended",
	link_entered = "link_exited",
	ledge_found = "ledge_lost",
	opened = "closed",
}
const MAX_NODES := 220
const MAX_DEPTH := 3

var rng := RandomNumberGenerator.new()
var values := Values.new()
var classes := []
## Every node that the monkey has made or met, in the tree or not. Some have been freed.
var nodes := []
## The nodes that are emitting or being worked on. Neither they nor their ancestors may be freed.
var busy := []
var depth := 0
var saves := []
var signal_counts := {}
var open_pairs := {}
var is_calm := false


class HookedGuard:
	extends ProwlGuard
	var on_hook: Callable

	func _enter_mode(_mode):
		_call_back()

	func _exit_mode(_mode):
		_call_back()

	func _update_mode(_mode, _delta):
		return _call_back(0.02)

	func _call_back(chance = 0.5):
		return on_hook.is_valid() and on_hook.call(self, chance)


func test_random_use():
	allow_message("WARNING:")
	classes = Api.classes().filter(func(kind): return ClassDB.is_parent_class(kind, "Node"))
	values.rng = rng
	values.metre = metre
	values.node_of_class = _node_of_class
	for level_seed in seeds_for(5, 150):
		print("seed ", level_seed)
		await _play(level_seed)
	print(signal_counts)
	check(signal_counts.size() >= 12, "only these were heard: %s" % signal_counts)


func _play(level_seed):
	rng.seed = level_seed
	is_calm = true
	_build()
	await start()
	is_calm = false
	for tick in 400:
		# It starts gently, so that fights and crossings are under way when things start to break.
		if rng.randf() < tick / 400.0:
			_act()
		if rng.randf() < 0.05:
			get_tree().paused = false
			Engine.time_scale = 1.0
			if not level.is_inside_tree():
				add_child(level)
		await ticks()
	for node in _live():
		if node is CharacterBody2D or node is CharacterBody3D:
			check(node.position.is_finite(), "seed %d: %s is at NaN" % [level_seed, node.name])
	is_calm = true
	get_tree().paused = false
	Engine.time_scale = 1.0
	level.free()
	while _live():
		_live()[0].free()
	saves.clear()


func _build():
	new_level(24.0)
	var hero = player(3)
	var squad = add(AlertSquad.new(), level, {name = "Squad"})
	for index in 4:
		var body = guard(index * 3 - 7, {squad = squad, role = index % 3, route = [at(-9), at(4)]})
		var mind = body.get_node("ProwlGuard")
		mind.set_script(HookedGuard)
		mind.on_hook = _on_hook
		body.get_node("AlertSystem").instant_alert_range = 5 * metre * (index % 2)
	door(6, {close_behind = true})
	walker(10.5).target = hero
	block(8, 8.5, 0, 1.5, 9.0)
	add(prowl("PursuitLink"), level, {start_position = at(9.5), end_position = at(7)})
	block(-11, -10, 0, 1.5, 2.0)
	add(prowl("LedgeDetector"), level, {position = at(-9.6), monitoring = true})
	add(prowl("ProwlHidingSpot"), level, {position = at(4)})
	var horde = add(prowl("PursuitHorde"), level, {targets = [hero]})
	if not is_side:
		for index in 10:
			horde.spawn(at(index))
	for kind in classes:
		if _suits(kind) and not "Map" in kind:
			add(ClassDB.instantiate(kind), level)
	_meet(level)


func _suits(kind):
	return not ClassDB.is_parent_class(kind, "Node2D" if is_3d else "Node3D")


## Keeps track of a new node and all below it, and acts from inside each of their signals.
func _meet(top):
	for meter in top.find_children("Meter", "", true, false):
		# The engine refuses a body that is put under a node which is stretched or flat, as this is.
		meter.free()
	for node in [top] + top.find_children("*", "", true, false):
		nodes.append(node)
		if node.get_class() in classes:
			for info in ClassDB.class_get_signal_list(node.get_class(), true):
				var id = node.get_instance_id()
				var handler = func(_a = 0, _b = 0, _c = 0, _d = 0): _on_signal(id, info.name)
				node.connect(info.name, handler)


func _on_signal(id, event):
	signal_counts[event] = signal_counts.get(event, 0) + 1
	var opener = event if event in PAIRS else PAIRS.find_key(event)
	if opener:
		var key = [id, String(opener)]
		# A copy of a door may have been opened before anyone listened.
		check(open_pairs.get(key) != (event == opener), "%s came twice in a row" % event)
		open_pairs[key] = event == opener
	_on_hook(instance_from_id(id), 0.02 if event == "suspicion_changed" else 0.5)


func _on_hook(node, chance):
	if is_calm or rng.randf() > chance:
		return false
	busy.append(node)
	_act()
	busy.pop_back()
	return rng.randf() < 0.5


func _live():
	nodes = nodes.filter(func(node): return is_instance_valid(node))
	return nodes


func _node_of_class(kind):
	var found = _live().filter(func(node): return node.is_class(kind))
	return values.pick(found) if found else null


func _prowl_node():
	var found = _live().filter(func(node): return node.get_class() in classes)
	return values.pick(found) if found else null


## Any node but the level, or null if it is busy or carries one that is.
func _idle_node():
	var node = values.pick(_live())
	var is_in_use = func(other):
		return is_instance_valid(other) and (node == other or node.is_ancestor_of(other))
	return null if node == level or busy.any(is_in_use) else node


func _act():
	if depth >= MAX_DEPTH:
		return
	var actions = [_set_property, _call_method]
	actions += (
		actions + actions + [_free, _reparent, _take_out, _spawn, _move, _use_server, _disturb]
	)
	var action = values.pick(actions)
	var busy_before = busy.size()
	depth += 1
	action.call()
	depth -= 1
	busy.resize(busy_before)


func _trace(what):
	if OS.has_environment("PROWL_TRACE"):
		printerr("  ".repeat(depth), what)


func _set_property():
	var node = _prowl_node()
	var properties = Api.properties(node.get_class()) if node else []
	properties = properties.filter(func(info): return not info.usage & PROPERTY_USAGE_READ_ONLY)
	if properties:
		var info = values.pick(properties)
		var value = values.value_for(info)
		_trace([node, info.name, value])
		busy.append(node)
		node.set(info.name, value)


func _call_method():
	var node = _prowl_node()
	if node:
		_call_any_of(node, Api.methods(node.get_class()))


func _call_any_of(object, methods):
	var method = values.pick(methods)
	var arguments = method.args.map(values.value_for)
	_trace([object, method.name, arguments])
	busy.append_array(([object] + arguments).filter(func(value): return value is Node))
	object.callv(method.name, arguments)


func _free():
	var node = _idle_node()
	if node:
		_trace(["free", node])
		busy.append(node)
		if rng.randf() < 0.3:
			node.queue_free()
		else:
			node.free()


func _reparent():
	var node = _idle_node()
	var parent = values.pick(_live())
	if node and parent != node and not node.is_ancestor_of(parent) and not parent in busy:
		_trace(["reparent", node, parent])
		busy.append_array([node, parent])
		if node.get_parent():
			node.get_parent().remove_child(node)
		if not node.get_parent() and not node.is_ancestor_of(parent):
			node.owner = null
			parent.add_child(node)


func _take_out():
	var node = level if depth == 1 and rng.randf() < 0.2 and not busy else _idle_node()
	if node:
		_trace(["take out or put back", node])
		busy.append(node)
		var parent = node.get_parent()
		if parent:
			parent.remove_child(node)
		if not node.get_parent() and (not parent or rng.randf() < 0.7):
			node.owner = null
			(self if node == level else level).add_child(node)


func _spawn():
	if _live().size() > MAX_NODES:
		return
	var original = _idle_node()
	var kind = rng.randi() % 4
	_trace(["spawn", kind, original])
	if kind == 0 and level.is_inside_tree():
		var body = guard(rng.randf_range(-10, 10))
		_meet(body)
	elif kind == 1 and original and original.get_class() in classes:
		_meet(add(original.duplicate(DUPLICATE_GROUPS), level))
	else:
		_meet(add(ClassDB.instantiate(values.pick(classes)), values.pick(_live())))


func _move():
	var node = _node_of_class("Node3D" if is_3d else "Node2D")
	if node:
		_trace(["move", node])
		node.position = at(rng.randf_range(-10, 10), rng.randf() * 0.2)


func _use_server():
	var choice = rng.randi() % 4
	_trace(["server", choice])
	if choice == 0:
		saves.append(ProwlServer.save_state(level))
	elif choice == 1 and saves:
		ProwlServer.load_state(level, values.pick(saves))
	else:
		_call_any_of(ProwlServer, Api.methods("ProwlServer"))


func _disturb():
	var choice = rng.randi() % 4
	_trace(["disturb", choice])
	if choice == 0:
		get_tree().paused = not get_tree().paused
	elif choice == 1:
		Engine.time_scale = values.pick([0.0, 0.01, 1.0, 4.0])
	elif choice == 2:
		values.pick(_live()).process_mode = rng.randi() % 5
	else:
		ProwlServer.show_debug = rng.randf() < 0.3
