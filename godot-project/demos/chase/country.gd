extends Node3D
## Hills, ruins and pines, with a crevasse across them that one bridge spans.

const Block := preload("../shared/block.gd")
const Parts := preload("../shared/parts.gd")
const SIDE := 320
const SPACING := 2.0


## Level near the camp and along the crevasse.
static func height_at(x: float, z: float) -> float:
	if absf(z + 30.0) < 3.0:
		return -12.0
	var wildness := (
		smoothstep(22.0, 50.0, Vector2(x, z).length()) * smoothstep(8.0, 25.0, absf(z + 30.0))
	)
	return (3.0 * sin(x / 17.0) * cos(z / 21.0) + sin(x / 7.0 + z / 9.0)) * wildness


func _ready() -> void:
	_add_ground()
	var rng := RandomNumberGenerator.new()
	rng.seed = 8
	for index in 450:
		var place := Vector3(rng.randf_range(-150, 150), 0, rng.randf_range(-150, 150))
		if place.length() > 22.0 and absf(place.z + 30.0) > 12.0:
			var rock := Block.new()
			rock.size = Vector3(
				rng.randf_range(1.5, 4), rng.randf_range(2, 7), rng.randf_range(1.5, 4)
			)
			rock.position = place + Vector3.UP * height_at(place.x, place.z)
			rock.rotation.y = rng.randf() * TAU
			if index % 3 > 0:
				_grow_pine(rock)
			add_child(rock)


## Only the trunk is solid.
func _grow_pine(trunk: Block) -> void:
	var girth := trunk.size.x * 0.35 + 0.9
	trunk.size = Vector3(0.5, 6, 0.5)
	trunk.color = Color("6b4a33")
	trunk.pattern = Block.Pattern.PLANKS
	for tier in 3:
		var boughs := Parts.cone(girth * (1.0 - tier * 0.24), 0.0, girth * 1.5, 7)
		var height := 2.0 + girth * (0.75 + tier * 0.7)
		Parts.add(trunk, boughs, Color("2c5c3c").lightened(tier * 0.05), Vector3.UP * height)


func _add_ground() -> void:
	var count := int(SIDE / SPACING) + 1
	var heights := PackedFloat32Array()
	var surface := SurfaceTool.new()
	surface.begin(Mesh.PRIMITIVE_TRIANGLES)
	for index in count * count:
		var cell := Vector2(index % count, floorf(float(index) / count))
		var place := cell * SPACING - Vector2.ONE * SIDE / 2.0
		heights.append(height_at(place.x, place.y) / SPACING)
		surface.add_vertex(Vector3(place.x / SPACING, heights[-1], place.y / SPACING))
		if cell.x > 0 and cell.y > 0:
			for back: int in [count + 1, count, 1, count, 0, 1]:
				surface.add_index(index - back)
	surface.generate_normals()
	($Ground/Mesh as MeshInstance3D).mesh = surface.commit()
	var shape := HeightMapShape3D.new()
	shape.map_width = count
	shape.map_depth = count
	shape.map_data = heights
	($Ground/Shape as CollisionShape3D).shape = shape
