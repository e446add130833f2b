extends "../support/case.gd"
## Levels of tiles, and agents on them. Places are pixels.

enum { FLOOR, WALL, PIT, MUD, HALF }

const DOOR := preload("res://addons/prowl/scenes/door_2d.tscn")
const LEGEND := {".": FLOOR, "#": WALL, "o": PIT, "~": MUD, "h": HALF}

var map: PursuitMap2D


static func rectangle(size):
	var half = size / 2.0
	return PackedVector2Array([-half, half * Vector2(1, -1), half, half * Vector2(-1, 1)])


static func cell_outline(shape, size):
	var shoulder = [0.5, 0.0, 0.5, 0.25][shape]
	var corners = [Vector2(0.5, -shoulder), Vector2(0.5, shoulder), Vector2(0, 0.5)]
	corners += corners.map(func(corner): return -corner)
	return Geometry2D.convex_hull(corners.map(func(corner): return corner * size)).slice(0, -1)


## Walls block sight and light too. Pits, on layer 3, block only walking. HALF fills the left half.
static func tile_set(size = Vector2(32, 32), shape = TileSet.TILE_SHAPE_SQUARE):
	var tiles = TileSet.new()
	tiles.tile_shape = shape
	tiles.tile_size = size
	for layer in 2:
		tiles.add_physics_layer()
		tiles.set_physics_layer_collision_layer(layer, [1, 4][layer])
		tiles.add_custom_data_layer()
		tiles.set_custom_data_layer_name(layer, ["kind", "cost"][layer])
		tiles.set_custom_data_layer_type(layer, [TYPE_STRING, TYPE_FLOAT][layer])
	tiles.add_navigation_layer()
	tiles.add_occlusion_layer()
	var atlas = TileSetAtlasSource.new()
	atlas.texture = ImageTexture.create_from_image(Image.create(80, 16, false, Image.FORMAT_RGBA8))
	tiles.add_source(atlas)
	for kind in 5:
		atlas.create_tile(Vector2i(kind, 0))
		var data = atlas.get_tile_data(Vector2i(kind, 0), 0)
		var outline = cell_outline(shape, size)
		if kind == HALF:
			outline = Transform2D(0, Vector2(0.5, 1), 0, Vector2(-size.x / 4, 0)) * outline
		if kind in [FLOOR, MUD]:
			var polygon = NavigationPolygon.new()
			polygon.vertices = outline
			polygon.add_polygon(range(outline.size()))
			data.set_navigation_polygon(0, polygon)
		else:
			data.add_collision_polygon(int(kind == PIT))
			data.set_collision_polygon_points(int(kind == PIT), 0, outline)
		if kind in [WALL, HALF]:
			var occluder = OccluderPolygon2D.new()
			occluder.polygon = outline
			data.set("occlusion_layer_0/polygon", occluder)
		if kind == MUD:
			data.set_custom_data("kind", "mud")
			data.set_custom_data("cost", 5.0)
	return tiles


func paint(layer, cell, kind, alternative = 0):
	layer.set_cell(cell, 0, Vector2i(kind, 0), alternative)


func layer_of(rows, properties = {}, parent = self):
	var layer = add(TileMapLayer.new(), parent, properties.merged({tile_set = tile_set()}))
	for y in rows.size():
		for x in rows[y].length():
			if rows[y][x] in LEGEND:
				paint(layer, Vector2i(x, y), LEGEND[rows[y][x]])
	return layer


func cell(x, y):
	return Vector2(x + 0.5, y + 0.5) * 32


func solid(shape, place, kind = StaticBody2D, parent = self):
	var body = kind.new()
	add(CollisionShape2D.new(), body, {name = "Shape", shape = shape})
	return add(body, parent, {position = place})


func box(size):
	var shape = RectangleShape2D.new()
	shape.size = size
	return shape


func circle(radius):
	var shape = CircleShape2D.new()
	shape.radius = radius
	return shape


## Bakes keep to a timetable, so nothing is ever paused.
func start(properties = {}, parent = self):
	ProwlServer.deterministic = true
	map = add(PursuitMap2D.new(), parent, properties.merged({name = "Map"}))
	await until(map.is_ready, 60)
	return map


func walker(place, properties = {}, radius = 12.0, parent = self):
	var body = solid(circle(radius), place, CharacterBody2D, parent)
	body.motion_mode = CharacterBody2D.MOTION_MODE_FLOATING
	body.collision_layer = 2
	body.collision_mask = 5
	return add(PursuitAgent2D.new(), body, properties.merged({name = "Agent"}))


func place_of(agent):
	return agent.get_parent().global_position


func is_open(from, to):
	return map.find_path(from, to).status == PursuitPath2D.COMPLETE


func gap_at(point):
	return map.get_closest_point(point).distance_to(point)
