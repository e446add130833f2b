extends SceneTree
## The other files here were written by release 0.1.0, and are never to change.
##
## `classes.tscn` has two nodes of each class: one as it comes, and one with other values.
## `values.txt` is what that release read back from them.
## `save.json` is from a moment when all the guards of `level.tscn` were chasing.

var _faults := 0


func _initialize() -> void:
	_compare_values()
	await _resume()
	if _faults == 0:
		print("the old project works")
	quit(_faults)


func _compare_values() -> void:
	var classes: Node = load("res://classes.tscn").instantiate()
	var values: Dictionary = str_to_var(FileAccess.get_file_as_string("res://values.txt"))
	for path: String in values:
		var parts := path.split(":", true, 1)
		var value: Variant = classes.get_node(parts[0]).get_indexed(parts[1])
		_check(var_to_str(value) == var_to_str(values[path]), "%s is now %s" % [path, value])
	classes.free()


func _resume() -> void:
	var level: Node = load("res://level.tscn").instantiate()
	# The changelog's upgrade step for a 2D level that has ready guards and no map.
	var map := PursuitMap2D.new()
	map.agent_radius = 14
	level.add_child(map)
	root.add_child(level)
	await physics_frame
	var saved := FileAccess.get_file_as_string("res://save.json")
	_check(ProwlServer.load_state(level, saved) == OK, ProwlServer.get_load_error())
	var pursuers := get_nodes_in_group(&"pursuers")
	for pursuer in pursuers:
		var state: int = pursuer.get_node("AlertSystem").get(&"current_state")
		_check(state == AlertSystem.ALERT, "%s is not alert" % pursuer.name)
	for tick in 900:
		await physics_frame
		pursuers.assign(pursuers.filter(_is_far.bind(level)))
	_check(pursuers.is_empty(), "%s did not get to the player" % [pursuers])


func _is_far(pursuer: Node, level: Node) -> bool:
	var player := level.get_node("Player3D" if pursuer is Node3D else "Player2D")
	var gap: float = pursuer.get(&"position").distance_to(player.get(&"position"))
	return gap > (2.2 if pursuer is Node3D else 60.0)


func _check(condition: bool, fault: String) -> void:
	if not condition:
		push_error(fault)
		_faults += 1
