extends "case.gd"
## Builds the same scene in 2D and 3D. Places are metres to the right of and ahead of the origin,
## where a new guard stands and looks; a metre is 20 pixels.

var is_3d:
	get:
		return "2D" not in variant
var metre:
	get:
		return 1.0 if is_3d else 20.0
var nowhere:
	get:
		return Vector3.INF if is_3d else Vector2.INF


func variants():
	return ["3D", "2D", "accelerated", "2D accelerated"]


func at(right, ahead, up = 0.0):
	return Vector3(right, up, -ahead) if is_3d else Vector2(ahead, right) * metre


## An engine node of this dimension: `make("Area")`.
func make(kind):
	return ClassDB.instantiate(kind + ("3D" if is_3d else "2D"))


## A Prowl node of this dimension: `prowl("FovDetector")`.
func prowl(kind):
	return ClassDB.instantiate(kind + ("" if is_3d else "2D"))


func turn_right(node, degrees):
	if is_3d:
		node.rotation_degrees.y -= degrees
	else:
		node.rotation_degrees += degrees


func ball(radius):
	var shape = SphereShape3D.new() if is_3d else CircleShape2D.new()
	shape.radius = radius * metre
	return shape


func box(width, depth, height):
	var shape = BoxShape3D.new() if is_3d else RectangleShape2D.new()
	shape.size = Vector3(width, height, depth) if is_3d else Vector2(depth, width) * metre
	return shape


func solid(kind, shape, place, parent = self):
	var body = make(kind)
	add(make("CollisionShape"), body, {name = "Shape", shape = shape})
	return add(body, parent, {position = place})


func wall(right, ahead, width = 4.0, height = 4.0, parent = self):
	return solid("StaticBody", box(width, 0.4, height), at(right, ahead, height / 2.0), parent)


func ground():
	return solid("StaticBody", box(200, 200, 1), at(0, 0, -0.5)) if is_3d else null


## 1.8 m tall and 0.8 m wide, with its origin at its feet.
func character(right, ahead, parent: Variant = self):
	var shape = CapsuleShape3D.new() if is_3d else ball(0.4)
	var body = solid("CharacterBody", shape, at(right, ahead), parent)
	if is_3d:
		shape.radius = 0.4
		shape.height = 1.8
		body.get_node("Shape").position.y = 0.9
	return body


func player(right, ahead, parent = self):
	var body = character(right, ahead, parent)
	body.add_to_group("player")
	return body


## The detector of a new guard. It looks on every tick, with no minimum times.
func guard(properties = {}, parent = self):
	if "accelerated" in variant and not parent.has_node("Accelerator"):
		add(ClassDB.instantiate("SightAccelerator"), parent, {name = "Accelerator"})
	var settings = {
		name = "Eye",
		position = at(0, 0, 1.6),
		fov_angle = 120.0,
		update_interval = 0.0,
		min_visible_time = 0.0,
		min_lost_time = 0.0,
	}
	settings.merge(properties, true)
	return add(prowl("FovDetector"), character(0, 0, parent), settings)


## An array that collects "+" for each detection and "-" for each loss.
func sightings(eye):
	var heard = []
	eye.target_detected.connect(func(_target): heard.append("+"))
	eye.target_lost.connect(func(_target): heard.append("-"))
	return heard


## Lets the physics engine catch up, then checks what is detected.
func sees(eye, targets, what = "what is seen"):
	await ticks(3)
	same(eye.get_visible_targets(), targets, what)
