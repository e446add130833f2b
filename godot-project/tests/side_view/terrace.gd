extends "../support/case.gd"
## Builds side views from rows of text, and bodies that run in them.
##
## "#" is solid, "_" and "^" are its lower and upper half, "=" is a one-way platform, and "/" and
## "`" are slopes that rise and fall to the right.

const Controller := preload("controller.gd")
const HAZARD_LAYER := 8
const OUTLINES := {
	"#": [Vector2(0, 0), Vector2(1, 0), Vector2(1, 1), Vector2(0, 1)],
	"_": [Vector2(0, 0.5), Vector2(1, 0.5), Vector2(1, 1), Vector2(0, 1)],
	"^": [Vector2(0, 0), Vector2(1, 0), Vector2(1, 0.5), Vector2(0, 0.5)],
	"=": [Vector2(0, 0), Vector2(1, 0), Vector2(1, 0.25), Vector2(0, 0.25)],
	"/": [Vector2(1, 0), Vector2(1, 1), Vector2(0, 1)],
	"`": [Vector2(0, 0), Vector2(1, 1), Vector2(0, 1)],
}

var cell := 32
var level: Node2D
var layer: TileMapLayer
var map: PlatformerMap2D


func variants():
	return ["driven", "buttons"]


static func tile_set(side):
	var tiles = TileSet.new()
	tiles.tile_size = Vector2i.ONE * side
	tiles.add_physics_layer()
	var atlas = TileSetAtlasSource.new()
	atlas.texture_region_size = tiles.tile_size
	var picture = Image.create(side * OUTLINES.size(), side, false, Image.FORMAT_RGBA8)
	for x in picture.get_width() * int(DisplayServer.get_name() != "headless"):
		for y in side:
			var within = Vector2(x % side + 0.5, y + 0.5) / side
			if Geometry2D.is_point_in_polygon(within, OUTLINES.values()[x / side]):
				picture.set_pixel(x, y, Color.SLATE_GRAY)
	atlas.texture = ImageTexture.create_from_image(picture)
	tiles.add_source(atlas, 0)
	for index in OUTLINES.size():
		atlas.create_tile(Vector2i(index, 0))
		var data = atlas.get_tile_data(Vector2i(index, 0), 0)
		var corners = OUTLINES.values()[index].map(func(at): return (at - Vector2.ONE / 2) * side)
		data.add_collision_polygon(0)
		data.set_collision_polygon_points(0, 0, corners)
		data.set_collision_polygon_one_way(0, 0, OUTLINES.keys()[index] == "=")
	return tiles


func paint(x, y, mark):
	if mark in OUTLINES:
		layer.set_cell(Vector2i(x, y), 0, Vector2i(OUTLINES.keys().find(mark), 0))
	else:
		layer.erase_cell(Vector2i(x, y))


## Replaces the last level.
func lay(rows, legs = {}):
	if level:
		level.free()
	level = add(Node2D.new())
	layer = add(TileMapLayer.new(), level, {tile_set = tile_set(cell)})
	for y in rows.size():
		for x in rows[y].length():
			paint(x, y, rows[y][x])
	map = add(PlatformerMap2D.new(), level, legs)


func build(rows, legs = {}):
	lay(rows, legs)
	await settle()


func settle():
	await ticks(3)
	await until(func(): return not map.is_baking(), 30, "the bake")


## The middle of a cell's bottom side.
func at(x, y):
	return Vector2(x + 0.5, y + 1) * cell


## Its origin is at its soles. It meets the level, and no other character.
func character(place, shape = null, body = Controller.new()):
	if not shape:
		shape = RectangleShape2D.new()
		shape.size = map.agent_size
	var middle = Vector2.UP * shape.get_rect().size.y / 2
	add(CollisionShape2D.new(), body, {shape = shape, position = middle})
	return add(body, level, {position = place + Vector2.UP * 0.2, collision_layer = 2})


func runner(place, properties = {}, shape = null):
	var body = character(place, shape)
	var agent = add(PlatformerAgent2D.new(), body, {name = "Agent", stop_distance = 4})
	agent.move_parent = variant != "buttons"
	if not agent.move_parent:
		body.take_legs(map, 1.0, agent)
	for key in properties:
		agent.set(key, properties[key])
	return agent


func feet_of(agent):
	return agent.get_parent().global_position


func has_verdict(agent):
	return (
		agent.get_status()
		in [PlatformerAgent2D.ARRIVED, PlatformerAgent2D.UNREACHABLE, PlatformerAgent2D.BLOCKED]
	)


## Returns the kinds of the links that it took.
func goes(agent, place, limit = 15.0):
	var kinds = record(agent.link_entered)
	agent.target_position = place
	await until(has_verdict.bind(agent), limit, "a verdict on %s" % place)
	same(agent.get_status(), PlatformerAgent2D.ARRIVED, "the status for %s" % place)
	near(feet_of(agent), place, map.agent_size.x, "its place")
	return kinds.duplicate()


func is_refused(agent, place):
	agent.target_position = place
	await until(has_verdict.bind(agent), 15, "a verdict on %s" % place)
	same(agent.get_status(), PlatformerAgent2D.UNREACHABLE, "the status for %s" % place)


func slab(kind, size, place, is_one_way = false):
	var body = ClassDB.instantiate(kind)
	var shape = RectangleShape2D.new()
	shape.size = size
	var settings = {shape = shape, position = Vector2.DOWN * size.y / 2}
	add(CollisionShape2D.new(), body, settings).one_way_collision = is_one_way
	return add(body, level, {position = place})


func hazard(rect, kind = "Area2D"):
	var body = slab(kind, rect.size, rect.position + Vector2.RIGHT * rect.size.x / 2)
	body.collision_layer = HAZARD_LAYER
	return body


func box_of(body):
	return Rect2(body.position - map.agent_size * Vector2(0.5, 1), map.agent_size)
