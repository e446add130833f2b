# gdlint: disable=max-public-methods
extends Node
## Stands in for a 3D node, and drives its 2D twin. A test written in metres and Vector3s so runs on
## a plane: x is x, z is y, and heights are dropped.

const METRE := 32.0
const LENGTHS := [
	&"acceleration",
	&"agent_radius",
	&"bubble_radius",
	&"cost",
	&"detection_range",
	&"entry_cost",
	&"move_speed",
	&"radius",
	&"stop_distance",
	&"target_snap_distance",
	&"wall_margin",
]

var real: Node
## A 3D character starts facing -Z, and its twin is turned to match.
var turn := 0.0


static func to_2d(value):
	if value is Vector3:
		return Vector2(value.x, value.z) * METRE
	if value is Array:
		return value.map(to_2d)
	return value.real if value is Node and "real" in value else value


static func to_3d(value):
	if value is Vector2:
		return Vector3(value.x, 0, value.y) / METRE if value.is_finite() else Vector3.INF
	if value is PursuitPath2D:
		var path = {points = Array(value.points).map(to_3d), link_kinds = value.link_kinds}
		path.merge({length = value.length / METRE, cost = value.cost / METRE})
		return path.merged({status = value.status, visited_nodes = value.visited_nodes})
	return value.get_meta("stand_in", value) if value is Node else value


func _init(node):
	real = node
	real.set_meta("stand_in", self)


func _notification(what):
	if what == NOTIFICATION_PREDELETE and is_instance_valid(real):
		real.free()


func _get(property):
	if property == &"basis":
		return Basis(Vector3.UP, snappedf(turn - real.rotation, 1e-6))
	if property == &"transform":
		return Transform3D(get(&"basis"), get(&"position"))
	if not is_instance_valid(real) or property in [&"script", &"name"]:
		return null
	return real.get(property) / METRE if property in LENGTHS else to_3d(real.get(property))


func _set(property, value):
	if property == &"transform":
		real.position = to_2d(value.origin)
		real.rotation = turn - value.basis.get_euler().y
	elif property == &"rotation":
		real.rotation = turn - value.y
	elif property in real and property != &"name":
		real.set(property, value * METRE if property in LENGTHS else to_2d(value))
	else:
		return false
	return true


func _ask(method, arguments = []):
	return to_3d(real.callv(method, to_2d(arguments)))


func find_path(from, to, profile = null):
	return _ask(&"find_path", [from, to, profile])


func get_remaining_distance():
	return real.get_remaining_distance() / METRE


func rotate_y(angle):
	real.rotate(-angle)


func get_facing():
	return _ask(&"get_facing") * METRE


func get_closest_point(point):
	return _ask(&"get_closest_point", [point])


func get_terrain_at(point):
	return _ask(&"get_terrain_at", [point])


func add_impulse(velocity):
	return _ask(&"add_impulse", [velocity])


func move(velocity, delta):
	return _ask(&"move", [velocity, delta])


func cancel_link():
	return _ask(&"cancel_link")


func finish_link():
	return _ask(&"finish_link")


func get_current_link():
	return _ask(&"get_current_link")


func get_current_path():
	return _ask(&"get_current_path")


func get_link_count():
	return _ask(&"get_link_count")


func get_search_count():
	return _ask(&"get_search_count")


func get_setup_warnings():
	return _ask(&"get_setup_warnings")


func get_statistics():
	return _ask(&"get_statistics")


func get_status():
	return _ask(&"get_status")


func has_goal():
	return _ask(&"has_goal")


func is_baking():
	return _ask(&"is_baking")


func is_on_wall():
	return _ask(&"is_on_wall")


func is_ready():
	return _ask(&"is_ready")


func is_target_reached():
	return _ask(&"is_target_reached")


func return_home():
	return _ask(&"return_home")


func stop():
	return _ask(&"stop")
