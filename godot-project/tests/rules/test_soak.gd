extends "../support/stage.gd"
## Detectors, targets and walls come, go, move and switch at random, in handlers too.

var rng := RandomNumberGenerator.new()
var holders = []
var things = []
var told = {}
var signals := 0
var broken := 0
var emitting = []
var calm := false


func _spawn():
	var holder = _idle_holder()
	var kind = rng.randi() % 5
	var thing = wall(0, 0, 2, 3, holder) if kind == 0 else player(0, 0, holder)
	if kind > 2:
		var settings = {update_interval = rng.randf_range(-0.1, 0.1), position = at(0, 0, 1.6)}
		var eye = add(prowl("FovDetector"), thing, settings.merged({name = "Eye"}))
		eye.min_visible_time = 0
		eye.min_lost_time = rng.randf() * 0.1
		eye.target_detected.connect(_on_signal.bind(eye, true))
		eye.target_lost.connect(_on_signal.bind(eye, false))
		add(AlertSystem.new(), thing, {detectors = [eye]})
	_place(thing)
	things.append(thing)


## The engine also forbids changing the children of a node that is busy removing one.
func _idle_holder():
	var idle = holders.filter(func(holder): return holder.get_child_count() == 0)
	return idle[rng.randi() % idle.size()]


func _place(thing):
	thing.position = at(rng.randf_range(-12, 12), rng.randf_range(-12, 12))
	turn_right(thing, rng.randf() * 360)


func _on_signal(target, eye, detected):
	signals += 1
	var key = [eye.get_instance_id(), target.get_instance_id()]
	broken += int(told.has(key) == detected)
	if detected:
		told[key] = true
	else:
		told.erase(key)
	if rng.randf() < 0.08 and not calm and Engine.is_in_physics_frame():
		# The engine forbids freeing an emitter, or a node that is busy leaving the tree.
		emitting.append_array([eye.get_parent(), target])
		_act()
		emitting.resize(emitting.size() - 2)


func _act():
	if things.size() < 30:
		_spawn()
		return
	var thing = things[rng.randi() % things.size()]
	var eye = thing.get_node_or_null("Eye")
	var action = rng.randi() % 8
	if thing in emitting:
		action = 4 + action % 4
	emitting.append(thing)
	if action == 0:
		things.erase(thing)
		thing.free()
	elif action == 1:
		things.erase(thing)
		thing.queue_free()
	elif action < 4:
		thing.reparent(_idle_holder())
	elif action == 4 and eye:
		eye.enabled = rng.randf() < 0.7
	elif action == 5 and eye:
		eye.force_update()
	elif thing.is_inside_tree():
		_place(thing)
	emitting.pop_back()


func _memory():
	return (
		Performance.get_custom_monitor("Prowl/memory_kib") + OS.get_static_memory_usage() / 1024.0
	)


func test_random_changes():
	rng.seed = 11
	guard().enabled = false
	holders = range(60).map(func(_index): return add(make("Node")))
	var count = size_for(1500, 10000)
	var samples = []
	samples.resize(count)
	for tick in count:
		for again in 2:
			_act()
		await ticks()
		samples[tick] = _memory()
	var quarter = count / 4
	var growth = samples.slice(-quarter).min() - samples.slice(quarter, 2 * quarter).min()
	print({signals = signals, growth_kib = growth})
	check(signals > count, "only %d signals" % signals)
	check(growth < 100, "memory grew by %d KiB" % growth)
	calm = true
	for holder in holders:
		holder.free()
	same(told, {}, "detections without a loss")
	same(broken, 0, "signals out of turn")
