extends Node3D
## A planned level, built in one of the ways that games build theirs. Add it to the tree.

const Plan := preload("plan.gd")
const WAYS := ["bodies", "mesh", "csg", "grid_map", "server"]

var plan: Plan
var way: String
var cart: AnimatableBody3D

var _rids := []
var _shapes := []


func _init(level_plan, level_way):
	plan = level_plan
	way = level_way


func _ready():
	call("_build_as_" + way)
	cart = _add_body(
		AnimatableBody3D.new(), _box(Vector3(1.2, 0.6, 1.2)), Transform3D(Basis(), plan.track[0])
	)
	var tween = cart.create_tween().set_loops().set_process_mode(Tween.TWEEN_PROCESS_PHYSICS)
	for end in [1, 0]:
		tween.tween_property(cart, "position", plan.track[end], 3.0)


func _exit_tree():
	for rid in _rids:
		PhysicsServer3D.free_rid(rid)


func _build_as_bodies():
	_add_bodies(_building_parts() + plan.clutter)


func _build_as_mesh():
	var faces = _yard_faces()
	for part in _building_parts() + plan.clutter:
		var mesh = CylinderMesh.new() if part.is_round else BoxMesh.new()
		if part.is_round:
			mesh.top_radius = part.size.x / 2
			mesh.bottom_radius = part.size.x / 2
			mesh.height = part.size.y
			mesh.radial_segments = 12
			mesh.rings = 0
		else:
			mesh.size = part.size
		faces.append_array(part.transform * mesh.get_faces())
	var shape = ConcavePolygonShape3D.new()
	shape.set_faces(faces)
	_add_body(StaticBody3D.new(), shape, Transform3D())


## Each building is one combination, and each other part a root of its own.
func _build_as_csg():
	var yard = CSGMesh3D.new()
	yard.mesh = _yard_block()
	var roots = [yard] + plan.clutter.map(_csg)
	for building in plan.buildings:
		var combination = CSGCombiner3D.new()
		combination.transform = building.transform
		for part in _parts_of(building, Transform3D()):
			combination.add_child(_csg(part))
		roots.append(combination)
	for root in roots:
		root.use_collision = true
		add_child(root)


## A cell holds one item, so a building has a GridMap for each layer. The rest is not on a grid.
func _build_as_grid_map():
	_add_bodies(plan.clutter)
	for building in plan.buildings:
		var library = MeshLibrary.new()
		var layers = {}
		for piece in building.pieces:
			var item = library.get_last_unused_item_id()
			var shapes = []
			for box in piece.boxes:
				shapes.append_array([_box(box[0]), box[1]])
			library.create_item(item)
			library.set_item_shapes(item, shapes)
			if not piece.layer in layers:
				layers[piece.layer] = _add_grid(building, library)
			var grid = layers[piece.layer]
			var turn = grid.get_orthogonal_index_from_basis(_quarter_turns(piece.turns))
			grid.set_cell_item(piece.cell, item, turn)


## A body for the yard, one for each building, and one for each other part.
func _build_as_server():
	_add_server_body([[_yard_shape(), _yard_transform()]])
	var groups = plan.buildings.map(func(one): return _parts_of(one, one.transform))
	for parts in groups + plan.clutter.map(func(part): return [part]):
		_add_server_body(parts.map(func(part): return [_shape(part), part.transform]))


func _add_server_body(shapes):
	var body = PhysicsServer3D.body_create()
	PhysicsServer3D.body_set_mode(body, PhysicsServer3D.BODY_MODE_STATIC)
	for shape in shapes:
		_shapes.append(shape[0])
		PhysicsServer3D.body_add_shape(body, shape[0].get_rid(), shape[1])
	PhysicsServer3D.body_set_space(body, get_world_3d().space)
	_rids.append(body)


func _add_bodies(parts):
	_add_body(StaticBody3D.new(), _yard_shape(), _yard_transform())
	for part in parts:
		_add_body(StaticBody3D.new(), _shape(part), part.transform)


func _add_body(body, shape, placement):
	var holder = CollisionShape3D.new()
	holder.shape = shape
	body.add_child(holder)
	body.transform = placement
	add_child(body)
	return body


func _add_grid(building, library):
	var grid = GridMap.new()
	grid.mesh_library = library
	grid.cell_size = building.cell_size
	for axis in "xyz":
		grid.set("cell_center_" + axis, false)
	grid.transform = building.transform
	add_child(grid)
	return grid


func _quarter_turns(turns):
	return Basis(Vector3.UP, turns * PI / 2)


func _building_parts():
	return plan.buildings.reduce(func(all, one): return all + _parts_of(one, one.transform), [])


func _parts_of(building, frame):
	var parts = []
	for piece in building.pieces:
		var place = Transform3D(
			_quarter_turns(piece.turns), Vector3(piece.cell) * building.cell_size
		)
		for box in piece.boxes:
			parts.append({size = box[0], transform = frame * place * box[1], is_round = false})
	return parts


func _box(size):
	var shape = BoxShape3D.new()
	shape.size = size
	return shape


func _shape(part):
	if not part.is_round:
		return _box(part.size)
	var shape = CylinderShape3D.new()
	shape.radius = part.size.x / 2
	shape.height = part.size.y
	return shape


func _csg(part):
	var node = CSGCylinder3D.new() if part.is_round else CSGBox3D.new()
	if part.is_round:
		node.radius = part.size.x / 2
		node.height = part.size.y
	else:
		node.size = part.size
	node.transform = part.transform
	return node


func _yard_shape():
	var shape = HeightMapShape3D.new()
	shape.map_width = Plan.YARD_POINTS
	shape.map_depth = Plan.YARD_POINTS
	shape.map_data = Array(plan.heights).map(func(height): return height / Plan.YARD_SPACING)
	return shape


func _yard_transform():
	return Transform3D(Basis.from_scale(Vector3.ONE * Plan.YARD_SPACING), plan.origin)


func _yard_point(x, z):
	var flat = (
		(Vector3(x, 0, z) - Vector3(1, 0, 1) * (Plan.YARD_POINTS - 1) / 2) * Plan.YARD_SPACING
	)
	return plan.origin + flat + Vector3.UP * plan.heights[z * Plan.YARD_POINTS + x]


func _yard_faces():
	var faces = PackedVector3Array()
	for z in Plan.YARD_POINTS - 1:
		for x in Plan.YARD_POINTS - 1:
			for corner in [[0, 0], [1, 0], [0, 1], [1, 0], [1, 1], [0, 1]]:
				faces.append(_yard_point(x + corner[0], z + corner[1]))
	return faces


## CSG needs a closed mesh, so the yard's rim is joined to a point below it.
func _yard_block():
	var faces = _yard_faces()
	var last = Plan.YARD_POINTS - 1
	var keel = plan.origin + Vector3.DOWN * 60
	for at in last:
		faces.append_array([_yard_point(at + 1, 0), _yard_point(at, 0), keel])
		faces.append_array([_yard_point(at, last), _yard_point(at + 1, last), keel])
		faces.append_array([_yard_point(0, at), _yard_point(0, at + 1), keel])
		faces.append_array([_yard_point(last, at + 1), _yard_point(last, at), keel])
	var arrays = []
	arrays.resize(Mesh.ARRAY_MAX)
	arrays[Mesh.ARRAY_VERTEX] = faces
	var mesh = ArrayMesh.new()
	mesh.add_surface_from_arrays(Mesh.PRIMITIVE_TRIANGLES, arrays)
	return mesh
