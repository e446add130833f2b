extends RefCounted
## Meshes for the demos' figures and scenery.


static func add(parent: Node3D, mesh: PrimitiveMesh, color: Color, place: Vector3) -> Node3D:
	var material := StandardMaterial3D.new()
	material.albedo_color = color
	material.roughness = 0.7
	mesh.material = material
	var part := MeshInstance3D.new()
	part.mesh = mesh
	part.position = place
	parent.add_child(part, false, Node.INTERNAL_MODE_BACK)
	return part


## A part that needs no light and casts no shadow, such as a tracer. Its color may be translucent.
static func add_glowing(
	parent: Node3D, mesh: PrimitiveMesh, color: Color, place: Vector3
) -> Node3D:
	var part := add(parent, mesh, color, place) as MeshInstance3D
	part.cast_shadow = GeometryInstance3D.SHADOW_CASTING_SETTING_OFF
	var material := mesh.material as StandardMaterial3D
	material.shading_mode = BaseMaterial3D.SHADING_MODE_UNSHADED
	material.transparency = BaseMaterial3D.TRANSPARENCY_ALPHA
	return part


static func capsule(radius: float, height: float) -> CapsuleMesh:
	var mesh := CapsuleMesh.new()
	mesh.radius = radius
	mesh.height = height
	mesh.radial_segments = 12
	mesh.rings = 4
	return mesh


static func cone(bottom: float, top: float, height: float, sides := 8) -> CylinderMesh:
	var mesh := CylinderMesh.new()
	mesh.bottom_radius = bottom
	mesh.top_radius = top
	mesh.height = height
	mesh.radial_segments = sides
	mesh.rings = 0
	return mesh
