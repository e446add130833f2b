@tool
extends OmniLight3D
## A light with a lantern round it, hung on a wire across the yard.

const Parts := preload("../shared/parts.gd")


func _ready() -> void:
	var glass := Parts.cone(0.16, 0.26, 0.5, 6)
	var parts: Array[Node3D] = [
		Parts.add(self, glass, light_color, Vector3.ZERO),
		Parts.add(self, Parts.cone(0.24, 0.03, 0.2, 6), Color("232a3a"), Vector3.UP * 0.35),
		Parts.add(self, Parts.cone(0.02, 0.02, 36.0), Color("232a3a"), Vector3.UP * 0.45),
	]
	parts[-1].rotate_z(PI / 2)
	(glass.material as StandardMaterial3D).shading_mode = BaseMaterial3D.SHADING_MODE_UNSHADED
	for part: MeshInstance3D in parts:
		part.cast_shadow = GeometryInstance3D.SHADOW_CASTING_SETTING_OFF
