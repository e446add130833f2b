extends Node
## The base of every test: checks, waiting and recording signals. A test starts in a physics tick.

var checks := 0
var variant := ""


## Each test runs once for each of these.
func variants():
	return [""]


## The tests that the variants "plane" and "2D" leave out, each by a part of its name.
func tests_only_in_3d():
	return []


## `sample` normally, and `whole` under scripts/test --full. A run with a physics thread always
## takes the sample, since it repeats the same levels only to try that thread.
func size_for(sample, whole):
	return whole if OS.get_environment("PROWL_FULL") == "1" and not is_threaded() else sample


## The seeds of a test's generated levels: `sample` normally, and the first `whole` under --full.
## `sample` is a count or a list. PROWL_SEEDS picks others: "40 60" is the seeds from 40 to 59.
func seeds_for(sample, whole):
	var chosen = OS.get_environment("PROWL_SEEDS").split_floats(" ", false)
	if chosen:
		return range(chosen[0], chosen[1] if chosen.size() > 1 else chosen[0] + 1)
	return size_for(sample if sample is Array else range(sample), range(whole))


func is_jolt():
	return ProjectSettings.get_setting("physics/3d/physics_engine") == "Jolt Physics"


func is_threaded():
	return ProjectSettings.get_setting("physics/3d/run_on_separate_thread")


func check(condition, cause = "not true"):
	checks += 1
	if not condition:
		printerr("@fail check %d: %s" % [checks, cause])


func same(actual, expected, what = ""):
	check(actual == expected, "%s is %s, not %s" % [what, actual, expected])


func near(actual, expected, tolerance, what = ""):
	var miss = actual - expected
	miss = absf(miss) if miss is float or miss is int else miss.length()
	check(miss <= tolerance, "%s is %s, not within %s of %s" % [what, actual, tolerance, expected])


func contains(text, part):
	check(part in str(text), '"%s" lacks "%s"' % [text, part])


## The log must get one line with this text during the test.
func expect_message(text):
	checks += 1
	printerr("@expect ", text)


## The log may get any number of lines with this text during the test.
func allow_message(text):
	printerr("@allow ", text)


func ticks(count = 1):
	for tick in count:
		await get_tree().physics_frame


func seconds(time):
	await ticks(roundi(time * Engine.physics_ticks_per_second))


## Returns the game time that it took, and fails after `limit` seconds of it.
func until(condition, limit = 10.0, what = "the condition"):
	var time := 0.0
	while not condition.call() and time < limit:
		await ticks()
		time += get_physics_process_delta_time()
	check(condition.call(), "%s did not come within %s s" % [what, limit])
	return time


## An array that collects a signal's first argument, or true if it has none.
func record(source):
	var heard = []
	source.connect(func(first = true, _b = null, _c = null, _d = null): heard.append(first))
	return heard


func add(node, parent: Variant = self, properties = {}):
	for key in properties:
		node.set(key, properties[key])
	parent.add_child(node)
	return node
