# gdlint: disable=max-public-methods
extends "case.gd"
## Builds the same level of ready scenes in 3D, from above and from the side. A place is so many
## metres along one line, and in 2D a metre is 32 px.

const SCENES := "res://addons/prowl/scenes/%s.tscn"
const METRE := 32.0

var level: Node
var is_3d:
	get:
		return variant == "3D"
var is_side:
	get:
		return variant == "side"
var metre:
	get:
		return 1.0 if is_3d else METRE


func variants():
	return ["3D", "above", "side"]


func _enter_tree():
	ProwlServer.deterministic = true


func at(along, up = 0.0):
	return Vector3(along, up, 0) if is_3d else Vector2(along, -up if is_side else 0.0) * METRE


## How far along the line a node or a place is.
func along(place):
	return (place.global_position if place is Node else place).x / metre


## An engine node of this dimension: `make("Node")`.
func make(kind):
	return ClassDB.instantiate(kind + ("3D" if is_3d else "2D"))


## A Prowl node for this view: `prowl("PursuitAgent")`.
func prowl(kind):
	if is_side and kind in ["PursuitAgent", "PursuitMap"]:
		kind = kind.replace("Pursuit", "Platformer")
	return ClassDB.instantiate(kind + ("" if is_3d else "2D"))


## The child of a ready guard that is of this class, or of its twin for this view.
func part(guard, kind):
	var sample = prowl(kind) if ClassDB.class_exists(kind + "2D") else ClassDB.instantiate(kind)
	var found = guard.find_children("*", sample.get_class(), true, false)
	sample.free()
	return found[0]


## A box from `from` to `to` along the line and from `low` to `high`. From above it is `width` wide.
func block(from, to, low, high, width = 8.0, kind = "StaticBody"):
	var shape = BoxShape3D.new() if is_3d else RectangleShape2D.new()
	var across = high - low if is_side else width
	shape.size = Vector3(to - from, high - low, width) if is_3d else Vector2(to - from, across) * METRE
	var body = make(kind)
	add(make("CollisionShape"), body, {name = "Shape", shape = shape})
	var title = "Block%d" % level.get_child_count()
	return add(body, level, {name = title, position = at((from + to) / 2.0, (low + high) / 2.0)})


## Replaces the level with a strip of floor and its map. The new level is not in the tree yet.
func new_level(length = 40.0):
	if is_instance_valid(level):
		level.free()
	level = make("Node")
	level.name = "Level"
	var map = prowl("PursuitMap")
	if is_3d or is_side:
		block(-length / 2, length / 2, -1.0, 0.0)
	else:
		block(length / 2, length / 2 + 1, 0.0, 3.0)
		map.bake_bounds = Rect2(Vector2(-length / 2, -4) * METRE, Vector2(length, 8) * METRE)
	add(map, level, {name = "Map"})


func start():
	add_child(level)
	await baked()


func baked():
	var map = level.get_node("Map")
	while not map.is_ready():
		# The bake's threads take real time.
		OS.delay_usec(200)
		await ticks()


## A ready guard that faces along the line.
func guard(place, properties = {}):
	var scene = {"3D": "guard_3d", "above": "guard_2d", "side": "guard_side"}[variant]
	var body = load(SCENES % scene).instantiate()
	if is_3d:
		body.rotation.y = -PI / 2
	var defaults = {name = "Guard%d" % level.get_child_count(), position = at(place)}
	return add(body, level, properties.merged(defaults))


func character(place, title):
	var body = make("CharacterBody")
	var shape = CapsuleShape3D.new() if is_3d else RectangleShape2D.new()
	if is_3d:
		shape.radius = 0.3
		shape.height = 1.8
	else:
		shape.size = Vector2(20, 44 if is_side else 20)
		body.motion_mode = (
			CharacterBody2D.MOTION_MODE_GROUNDED if is_side else CharacterBody2D.MOTION_MODE_FLOATING
		)
	var middle = at(0, 0.9 if is_3d else 22 / METRE)
	add(make("CollisionShape"), body, {name = "Shape", shape = shape, position = middle})
	return add(body, level, {name = title, position = at(place)})


func player(place):
	var body = character(place, "Player")
	body.add_to_group("player")
	add(PerceptionTarget.new(), body, {name = "PerceptionTarget"})
	return body


## The agent of a new character.
func walker(place, title = "Walker"):
	return add(prowl("PursuitAgent"), character(place, title), {name = "Agent"})


## A door across the line, without a leaf.
func door(place, properties = {}):
	var made = prowl("PursuitDoor")
	if is_3d:
		made.size = Vector3(9, 2.2, 0.3)
		made.rotation.y = PI / 2
	else:
		made.size = Vector2(80 if is_side else 9 * METRE, 10)
		made.rotation = PI / 2
	var defaults = {name = "Door", position = at(place, 1.25 if is_side else 0.0)}
	return add(made, level, properties.merged(defaults))


func last_known(alert):
	return alert.get_last_known_position() if is_3d else alert.get_last_known_position_2d()


## Returns the time that it took.
func enters(body, mode, limit = 20.0):
	var mind = body.get_node("ProwlGuard")
	return await until(func(): return mind.get_mode() == mode, limit, "mode %d" % mode)


## The game's own part of a save: where the level's children are.
func places():
	var found = {}
	for node in level.get_children():
		if "transform" in node:
			found[node.name] = node.transform
	return found


func put_back(transforms):
	for title in transforms:
		level.get_node(NodePath(title)).transform = transforms[title]


## Saves, calls `build` for a fresh copy of the level, and loads into that once it is in the tree.
func reload(build):
	var text = ProwlServer.save_state(level)
	var transforms = places()
	build.call()
	put_back(transforms)
	add_child(level)
	same(ProwlServer.load_state(level, text), OK, ProwlServer.get_load_error())


## A wall across the line with one gap: so wide in 3D and from above, and so high from the side.
func wall_with_gap(place, gap, thickness = 0.5):
	if is_side:
		return [block(place, place + thickness, gap, 30.0)]
	var halves = []
	for side in [-1, 1]:
		var half = block(place, place + thickness, 0.0, 6.0, 4.0)
		half.position += across(side * (2.0 + gap / 2))
		halves.append(half)
	return halves


## An offset from the line, in 3D or from above.
func across(distance):
	return Vector3(0, 0, distance) if is_3d else Vector2(0, distance * METRE)


## A rigid cube on the floor.
func crate(place, side, properties = {}):
	var body = block(place - side / 2, place + side / 2, 0.0, side, side, "RigidBody")
	body.name = "Crate"
	if variant == "above":
		body.gravity_scale = 0.0
		body.linear_damp = 5.0
	for key in properties:
		body.set(key, properties[key])
	return body


## Sends an agent to a place, and returns the status that it ends with.
func verdict_for(agent, place, limit = 30.0):
	agent.target_position = place
	await ticks(2)
	await until(func(): return agent.get_status() >= PursuitAgent.ARRIVED, limit, "a verdict")
	return agent.get_status()
