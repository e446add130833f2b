# gdlint: disable=max-public-methods
extends "../support/case.gd"
## Builds the same scene with guards in 3D and in 2D. Places are x and z, in metres of 32 px.

const Warren := preload("../support/levels/warren.gd")

var map
var level: Node
var body_kind := "CharacterBody"
var is_3d:
	get:
		return variant != "2D"
var metre:
	get:
		return 1.0 if is_3d else 32.0


func variants():
	return ["3D", "2D"]


func _enter_tree():
	ProwlServer.deterministic = true
	new_level()


func new_level():
	if level:
		level.free()
	level = add(make("Node"), self, {name = "Level"})


func at(x, z, up = 0.0):
	return Vector3(x, up, z) if is_3d else Vector2(x, z) * metre


## Returns a place as a point on the ground, in metres.
func flat(place):
	return Vector2(place.x, place.z) if is_3d else place / metre


func gap(node, other):
	return flat(node.global_position).distance_to(
		flat(other.global_position if other is Node else other)
	)


func make(kind):
	return ClassDB.instantiate(kind + ("3D" if is_3d else "2D"))


func prowl(kind):
	return ClassDB.instantiate(kind + ("" if is_3d else "2D"))


func part(character, kind):
	return character.get_node(kind if character.has_node(kind) else kind + "2D")


## The `rotation` of one who faces along a direction on the floor.
func facing(x, z):
	return Vector3(0, atan2(-x, -z), 0) if is_3d else atan2(z, x)


func heading(node):
	return flat(-node.global_basis.z) if is_3d else node.global_transform.x


func block(rect, height = 3.0, base = 0.0):
	var shape = BoxShape3D.new() if is_3d else RectangleShape2D.new()
	shape.size = at(rect.size.x, rect.size.y, height)
	var body = make("StaticBody")
	add(make("CollisionShape"), body, {shape = shape})
	var middle = rect.get_center()
	return add(body, level, {position = at(middle.x, middle.y, base + height / 2)})


## Gives the level a floor and a map, and waits for that.
func bake(rect = Rect2(-25, -25, 50, 50)):
	map = prowl("PursuitMap")
	if is_3d:
		block(rect, 1.0, -1.0)
	else:
		map.agent_radius = 14
		map.bake_bounds = Rect2(rect.position * metre, rect.size * metre)
	add(map, level, {name = "Map"})
	await until(map.is_ready, 60.0, "the bake")


func build(warren):
	for piece in warren.blocks:
		block(piece[0], piece[1])
	await bake(Rect2(Vector2.ZERO, warren.size))


func character(place, title):
	var body = make(body_kind)
	var shape = CapsuleShape3D.new() if is_3d else CircleShape2D.new()
	shape.radius = 0.35 * metre
	if is_3d:
		shape.height = 1.8
	else:
		body.set("motion_mode", CharacterBody2D.MOTION_MODE_FLOATING)
	add(make("CollisionShape"), body, {name = "Shape", shape = shape, position = at(0, 0, 0.9)})
	add(PerceptionTarget.new(), body, {name = "PerceptionTarget"})
	body.name = "%s%d" % [title, level.get_child_count()]
	body.position = place
	body.set("collision_layer", 2)
	return body


func player(x, z):
	var body = character(at(x, z), "Player")
	body.add_to_group("player")
	return add(body, level)


## The character of a guard that faces +X. The metadata of its mind collects the mind's signals.
func guard(x, z, properties = {}, mind = ProwlGuard.new()):
	var body = character(at(x, z), "Guard")
	body.rotation = facing(1, 0)
	var senses = {position = at(0, 0, 1.6), occlusion_mask = 1}
	var sight = {name = "Eye", fov_angle = 100, detection_range = 12 * metre}
	sight.merge({near_range = 1.5 * metre, min_visible_time = 0, min_lost_time = 0.2})
	var eye = add(prowl("FovDetector"), body, senses.merged(sight))
	var ear = add(prowl("HearingDetector"), body, senses.merged({name = "Ear"}))
	var alert = {name = "AlertSystem", detectors = [eye, ear], suspicion_rate = 60}
	add(AlertSystem.new(), body, alert.merged({alert_hold_time = 5}))
	add(prowl("FlankTactic"), body, {name = "FlankTactic"})
	add(prowl("PursuitAgent"), body, {name = "PursuitAgent"})
	var speeds = {name = "ProwlGuard", walk_speed = 1.5 * metre, run_speed = 3.5 * metre}
	add(mind, body, properties.merged(speeds))
	for info in ClassDB.class_get_signal_list("ProwlGuard", true):
		mind.set_meta(info.name, record(mind.get(info.name)))
	return add(body, level)


func mind_of(body):
	return body.get_node("ProwlGuard")


func alert_of(body):
	return body.get_node("AlertSystem")


func heard(body, event = "mode_changed"):
	return mind_of(body).get_meta(event)


func squad(properties = {}):
	var title = "Squad%d" % level.get_child_count()
	return add(AlertSquad.new(), level, properties.merged({name = title}))


## Each stop is x, z and optionally the waypoint's properties.
func route(stops, order = ProwlRoute.LOOP):
	var made = add(ProwlRoute.new(), level, {order = order})
	for stop in stops:
		var properties = stop[2] if stop.size() > 2 else {}
		add(prowl("ProwlWaypoint"), made, properties.merged({position = at(stop[0], stop[1])}))
	return made


func report(body, x, z, target = null, amount = INF):
	alert_of(body).call("report" if is_3d else "report_2d", at(x, z), target, amount)


func noise(x, z, radius = 20.0, tag = &""):
	ProwlServer.make_noise_at(level, at(x, z), radius * metre, tag)


## Returns the time that it took.
func enters(body, mode, limit = 30.0):
	var is_in = func(): return mind_of(body).get_mode() == mode
	var time = await until(is_in, limit, "mode %d" % mode)
	if not is_in.call():
		check(false, mind_of(body).explain())
	return time


## A ready guard with nothing set, which faces +X.
func ready_guard(x, z, properties = {}):
	var scene = "res://addons/prowl/scenes/guard_%s.tscn" % ("3d" if is_3d else "2d")
	var body = load(scene).instantiate()
	body.name = "Guard%d" % level.get_child_count()
	add(body, level, properties.merged({position = at(x, z), rotation = facing(1, 0)}))
	for info in ClassDB.class_get_signal_list("ProwlGuard", true):
		mind_of(body).set_meta(info.name, record(mind_of(body).get(info.name)))
	return body


## Whether no wall or door is between two points.
func is_line_clear(from, to):
	var world = level.get_world_3d() if is_3d else level.get_world_2d()
	var query = (PhysicsRayQueryParameters3D if is_3d else PhysicsRayQueryParameters2D).create(
		from, to
	)
	while true:
		var hit = world.direct_space_state.intersect_ray(query)
		if not hit or not hit.collider.is_class(body_kind + ("3D" if is_3d else "2D")):
			return hit.is_empty()
		query.exclude += [hit.rid]


## The part of a saved state that is not about detectors, whose timers are rounded by a load.
func minds_in(saved):
	var state = JSON.parse_string(saved)
	return [state.get("dangers"), state.nodes.values().filter(func(node): return "guard" in node)]
