extends RefCounted
## The level as it was at one moment.
##
## Prowl saves what guards think, and doors.
## A node in the group "saved" lists what else it needs in `saved`.

var _level: Node
var _minds: String
var _values := {}


func _init(level: Node) -> void:
	_level = level
	_minds = ProwlServer.save_state(level)
	for node in level.get_tree().get_nodes_in_group(&"saved"):
		_values[node] = {}
		for property: StringName in node.get(&"saved"):
			_values[node][property] = node.get(property)


func restore() -> void:
	for node: Node in _values:
		for property: StringName in _values[node]:
			node.set(property, _values[node][property])
	if ProwlServer.load_state(_level, _minds) != OK:
		push_error(ProwlServer.get_load_error())
