extends "stage_3d.gd"
## In the variant "plane", whatever a test builds in 3D is built in 2D instead, behind stand-ins.

const Twin := preload("twin.gd")
const DEFAULTS := {
	PursuitMap = {agent_radius = 0.4, floor_source = PursuitMap2D.NAVIGATION},
	PursuitAgent = {move_speed = 3.5},
	FlankTactic = {move_speed = 3.0},
	PursuitDoor = {size = Vector3(1.4, 2.2, 0.3)},
}

var is_plane:
	get:
		return variant == "plane"

var _plane: Node2D


func add(node, parent: Variant = self, properties = {}):
	if not is_plane or node is Twin:
		return super(node, parent, properties)
	var kind = node.get_class()
	var twin = Twin.new(_twin_of(node))
	if kind == "CharacterBody3D" or kind == "Node3D" and "position" in properties:
		twin.turn = -PI / 2
		twin.real.rotation = twin.turn
	super(twin, parent, properties.merged(DEFAULTS.get(kind, {})))
	if "name" in properties:
		twin.real.name = properties.name
	if not _plane:
		_plane = super(Node2D.new())
	(parent.real if parent is Twin else _plane).add_child(twin.real)
	return twin


func _twin_of(node):
	var scene = node.scene_file_path.replace("_3d", "_2d")
	var kind = node.get_class().trim_suffix("3D") + "2D"
	node.free()
	return load(scene).instantiate() if scene else ClassDB.instantiate(kind)


func record(source):
	var heard = []
	source.connect(
		func(first = true, _b = null, _c = null, _d = null): heard.append(Twin.to_3d(first))
	)
	return heard


## On a plane, a box whose top is at 0 is floor.
func block(low, high, kind = "StaticBody", parent: Variant = self):
	if not is_plane:
		return super(low, high, kind, parent)
	var half = Twin.to_2d(high - low) / 2
	var place = {position = (low + high) / 2}
	if high.y > 0:
		var wall_body = add(make(kind), parent, place)
		var shape = RectangleShape2D.new()
		shape.size = half * 2
		add(CollisionShape3D.new(), wall_body, {name = "Shape", shape = shape})
		return wall_body
	var polygon = NavigationPolygon.new()
	polygon.add_outline([-half, half * Vector2(1, -1), half, half * Vector2(-1, 1)])
	return add(NavigationRegion3D.new(), parent, place.merged({navigation_polygon = polygon}))


func character(right, ahead, parent: Variant = self):
	if not is_plane:
		return super(right, ahead, parent)
	var settings = {position = at(right, ahead), motion_mode = CharacterBody2D.MOTION_MODE_FLOATING}
	var body = add(CharacterBody3D.new(), parent, settings)
	var shape = CircleShape2D.new()
	shape.radius = 0.4 * Twin.METRE
	add(CollisionShape3D.new(), body, {name = "Shape", shape = shape})
	return body
