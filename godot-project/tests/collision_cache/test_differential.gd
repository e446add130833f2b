extends "../support/stage.gd"
## Seeded rays through the collision cache, by way of detectors, and through the engine.

const RAYS_PER_TICK := 250
const EXTENT := 22.0

var rng := RandomNumberGenerator.new()


func variants():
	return [""]


func _spot(extent = EXTENT):
	var unit = Vector3(rng.randf_range(-1, 1), rng.randf_range(-0.2, 0.2), rng.randf_range(-1, 1))
	return unit * extent


func _turn():
	return Basis.from_euler(Vector3(rng.randf(), rng.randf(), rng.randf()) * TAU)


func _size():
	return Vector3(rng.randf_range(0.5, 4), rng.randf_range(0.5, 4), rng.randf_range(0.5, 4))


func _shape(kind):
	var size = _size()
	var cloud = PackedVector3Array(range(18).map(func(_index): return _turn() * size * 0.5))
	var recipes = [
		[BoxShape3D, {size = size}],
		[ConvexPolygonShape3D, {points = cloud}],
		[ConcavePolygonShape3D, {data = cloud}],
		[ConcavePolygonShape3D, {data = cloud, backface_collision = true}],
		[SphereShape3D, {radius = size.x / 2}],
		[CapsuleShape3D, {radius = size.x / 3, height = size.x + size.y}],
		[CylinderShape3D, {radius = size.x / 2, height = size.y}],
		[SeparationRayShape3D, {length = size.x}],
		[HeightMapShape3D, {map_width = 6, map_depth = 6}],
	]
	var recipe = recipes[kind % recipes.size()]
	var shape = recipe[0].new()
	for key in recipe[1]:
		shape.set(key, recipe[1][key])
	if shape is HeightMapShape3D:
		shape.map_data = range(36).map(func(_index): return rng.randf())
	return shape


func _body(kind, shape, scale = Vector3.ONE):
	var body = make(kind)
	add(CollisionShape3D.new(), body, {shape = shape, position = _spot(1)})
	return add(body, self, {transform = Transform3D(_turn() * Basis.from_scale(scale), _spot())})


func _build_level():
	for kind in 45:
		_body("StaticBody", _shape(kind), Vector3.ONE * [1.0, 0.6, 1.0, 1.7, 1.0][kind % 5])
	for kind in 8:
		_body("StaticBody", _shape(kind % 4), _size() / 2)
	if not is_jolt():
		# Jolt reports these as errors.
		for kind in [4, 5, 6]:
			_body("StaticBody", _shape(kind), _size() / 2)
	var boundary = WorldBoundaryShape3D.new()
	boundary.plane.d = 0.3
	solid("StaticBody", boundary, Vector3(0, -3.9, 0))
	var csg = add(CSGBox3D.new(), self, {size = Vector3(7, 5, 7), use_collision = true})
	add(CSGCylinder3D.new(), csg, {radius = 2, height = 9, operation = 2})
	var library = MeshLibrary.new()
	for item in 2:
		library.create_item(item)
		library.set_item_shapes(item, [_shape(item), Transform3D()])
	var grid = add(GridMap.new(), self, {mesh_library = library, rotation = Vector3(0, 0.4, 0)})
	for cell in 25:
		grid.set_cell_item(Vector3i(_spot(10)), cell % 2, rng.randi_range(0, 23))
	return csg


func _engine_sees(from, to):
	var inset = from.direction_to(to) * 0.005
	var query = PhysicsRayQueryParameters3D.create(from + inset, to - inset)
	return get_viewport().world_3d.direct_space_state.intersect_ray(query).is_empty()


## Whether the engine's own answer changes within a centimetre.
func _grazes(from, to):
	var answer = _engine_sees(from, to)
	for axis in [Vector3.RIGHT, Vector3.UP, Vector3.BACK]:
		for shift in [axis * 0.01, axis * -0.01]:
			if _engine_sees(from + shift, to + shift) != answer:
				return true
	return false


func test_the_mirror_agrees_with_the_engine():
	rng.seed = 3
	add(SightAccelerator.new())
	var csg = _build_level()
	var doors = range(6).map(func(_index): return _body("AnimatableBody", _shape(0)))
	var walkers = range(6).map(func(_index): return _body("CharacterBody", _shape(5)))
	var crates = range(4).map(func(_index): return _body("RigidBody", _shape(0)))
	var walls = range(6).map(func(kind): return _body("StaticBody", _shape(kind)))
	for crate in crates:
		crate.gravity_scale = 0
		crate.angular_velocity = _size()
	var eyes = []
	for index in RAYS_PER_TICK:
		var settings = {fov_angle = 360, detection_range = 99, update_interval = 0}
		eyes.append(add(FovDetector.new(), self, settings.merged({targets = [add(Node3D.new())]})))
	await ticks(5)
	var tally = {rays = 0, seen = 0, grazing = 0, wrong = 0, engine_rays = 0}
	for eye in eyes:
		# Each new sighting is confirmed by one ray.
		eye.target_detected.connect(func(_target): tally.engine_rays -= 1)
	for tick in 400:
		for eye in eyes:
			eye.position = _spot()
			eye.targets[0].position = eye.position + _spot(14)
		for door in doors:
			door.transform = door.transform.rotated_local(Vector3.UP, 0.07)
		for walker in walkers:
			walker.position += _spot(0.3)
		# Long rests let it fall asleep in the collision cache.
		if tick % 50 == 0:
			walls[1].position = _spot()
			csg.position = _spot()
		if tick % 7 == 0:
			walls.pop_front().free()
			walls.append(_body("StaticBody", _shape(tick)))
		await ticks()
		tally.engine_rays += Performance.get_custom_monitor("Prowl/engine_rays")
		for eye in eyes:
			var ends = [eye.position, eye.targets[0].position]
			var seen = eye.is_target_visible(eye.targets[0])
			tally.rays += 1
			tally.seen += int(seen)
			if seen != _engine_sees(ends[0], ends[1]):
				tally["grazing" if _grazes(ends[0], ends[1]) else "wrong"] += 1
	print(tally)
	same([tally.rays, tally.wrong], [100000, 0])
	check(tally.seen > 25000 and tally.seen < 75000, "both answers are common")
	check(tally.engine_rays < 30000, "the mirror settles most rays itself")
