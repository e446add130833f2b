extends Node3D
## Saves a bake of some rocks if the project has none, and otherwise starts with and without it.

const BAKE := "res://rocks.res"


func _ready() -> void:
	var rng := RandomNumberGenerator.new()
	rng.seed = 1
	_add_box(Vector3(256, 1, 256), Vector3.DOWN / 2, 0.0)
	for index in 3000:
		var size := Vector3(rng.randf_range(0.6, 2), 3, rng.randf_range(0.6, 2))
		_add_box(size, Vector3(rng.randf() - 0.5, 0, rng.randf() - 0.5) * 250, rng.randf() * TAU)
	await get_tree().physics_frame
	await get_tree().physics_frame
	var fresh := await _start(false)
	if ResourceLoader.exists(BAKE):
		fresh.free()
		var saved := await _start(true)
		if saved.get_statistics().tiles_loaded == saved.baked_data.get_tile_count():
			print("the whole bake was loaded")
	else:
		ResourceSaver.save(fresh.get_bake(), BAKE)
	get_tree().quit()


func _start(is_saved: bool) -> PursuitMap:
	var start := Time.get_ticks_usec()
	var map := PursuitMap.new()
	map.baked_data = load(BAKE) if is_saved else null
	add_child(map)
	while not map.is_ready():
		OS.delay_usec(500)
		await get_tree().physics_frame
	print(
		(
			"%s: ready in %.1f ms"
			% ["saved" if is_saved else "fresh", (Time.get_ticks_usec() - start) / 1e3]
		)
	)
	return map


func _add_box(size: Vector3, place: Vector3, angle: float) -> void:
	var body := StaticBody3D.new()
	var holder := CollisionShape3D.new()
	holder.shape = BoxShape3D.new()
	holder.shape.set("size", size)
	body.add_child(holder)
	body.transform = Transform3D(Basis(Vector3.UP, angle), place)
	add_child(body)
