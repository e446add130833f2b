extends SceneTree
## Plays some repeatable runs and prints their traces. scripts/trace runs it.

const Manhunt := preload("manhunt.gd")
const RichLevel := preload("../saved_0.2.0/rich_level.gd")
const Api := preload("../support/api.gd")

var _classes = Api.classes()
var _title := ""
var _tick := 0


func _initialize():
	await physics_frame
	ProwlServer.deterministic = true
	for variant in ["3D", "2D"]:
		for level_seed in 4:
			var manhunt = Manhunt.new()
			manhunt.variant = variant
			root.add_child(manhunt)
			await manhunt.set_up(level_seed)
			await _play("manhunt %s %d" % [variant, level_seed], manhunt, manhunt.direct, 4800)
	var level = RichLevel.build()
	root.add_child(level)
	await _play("three views", level, _direct_rich_level.bind(level), 3000)
	quit()


## Prints each of Prowl's signals, and twice a second the guards' thoughts and a hash of all places.
func _play(title, level, direct, ticks):
	_title = title
	var nodes = level.find_children("*", "", true, false)
	for node in nodes.filter(func(node): return node.get_class() in _classes):
		for info in ClassDB.class_get_signal_list(node.get_class(), true):
			var source = "%s %s" % [_name_of(node), info.name]
			if info.name != "suspicion_changed":
				node.connect(info.name, func(a = 0, b = 0, c = 0, _d = 0): _note(source, [a, b, c]))
	for tick in ticks:
		_tick = tick
		direct.call(tick)
		await physics_frame
		if tick % 30 == 0:
			_note("places", [hash(var_to_bytes(nodes.map(_place_of)))])
			for mind in nodes.filter(func(node): return node is ProwlGuard):
				_note(_name_of(mind), [mind.explain()])
	level.free()


func _name_of(node):
	return "%s/%s" % [node.get_parent().name, node.get_class()]


func _place_of(node):
	if node is PursuitHorde or node is PursuitHorde2D:
		return node.get_positions()
	return node.transform if node is Node2D or node is Node3D else null


func _note(source, details):
	var plain = details.map(func(value): return value.get_class() if value is Object else value)
	print("%s, tick %d: %s %s" % [_title, _tick, source, plain])


## Doors, a lift, links, ladders and hordes, in 3D, from above and from the side.
func _direct_rich_level(tick, level):
	match tick:
		30:
			level.get_node("Yard/Sleeper/ProwlGuard").knock_out()
			level.get_node("Yard/Jumper/Agent").target_position = Vector3(21, 0, 8)
			level.get_node("Yard/Rider/Agent").target_position = Vector3(-12, 3, 12)
			level.get_node("Side/Roofs/Climber/Agent").target_position = Vector2(150, 240)
			for index in 12:
				level.get_node("Yard/Horde").spawn(Vector3(index - 12, 0, -5))
				level.get_node("Above/Cellar/Horde").spawn(Vector2(index * 20, -100))
		400:
			level.get_node("Yard/Player").position = Vector3(-12, 3, 12)
			level.get_node("Above/Cellar/Player").position = Vector2(-100, 200)
			level.get_node("Side/Roofs/Player").position = Vector2(500, 400)
		900:
			level.get_node("Yard/Horde").apply_blast(Vector3(9, 0, 3), 3.0, 6.0)
			level.get_node("Side/Roofs/Player").position = Vector2(3000, 480)
