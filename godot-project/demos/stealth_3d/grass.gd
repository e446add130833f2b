@tool
extends MultiMeshInstance3D
## Blades that fill the box of the concealment volume above it.

const Parts := preload("../shared/parts.gd")

@export var size := Vector3(9, 1.3, 6)


func _ready() -> void:
	var material := StandardMaterial3D.new()
	material.vertex_color_use_as_albedo = true
	material.vertex_color_is_srgb = true
	material.emission_enabled = true
	material.emission = Color("14301a")
	var blade := Parts.cone(0.07, 0.0, size.y, 3)
	blade.material = material
	multimesh = MultiMesh.new()
	multimesh.transform_format = MultiMesh.TRANSFORM_3D
	multimesh.use_colors = true
	multimesh.mesh = blade
	multimesh.instance_count = int(size.x * size.z * 22.0)
	var rng := RandomNumberGenerator.new()
	rng.seed = 3
	for index in multimesh.instance_count:
		var place := (
			Vector3(rng.randf(), rng.randf_range(0.25, 0.5), rng.randf()) * 2.0 - Vector3.ONE
		)
		var lean := Basis.from_euler(Vector3(rng.randf() * 0.35, rng.randf() * TAU, 0))
		multimesh.set_instance_transform(index, Transform3D(lean, place * size / 2.0))
		multimesh.set_instance_color(index, Color("3f9a4a").lerp(Color("b5d96a"), rng.randf()))


## The blades are made afresh each time, so the scene need not hold them.
func _validate_property(property: Dictionary) -> void:
	if property.name == "multimesh":
		property.usage = PROPERTY_USAGE_NONE
