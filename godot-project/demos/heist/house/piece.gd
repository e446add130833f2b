@tool
extends "../../shared/block.gd"
## A block of the house. It can be drawn cut off, and keeps its collider and its shadow whole.


func _init() -> void:
	super()
	_look.cast_shadow = GeometryInstance3D.SHADOW_CASTING_SETTING_OFF
	var shadow := MeshInstance3D.new()
	shadow.mesh = _mesh
	shadow.cast_shadow = GeometryInstance3D.SHADOW_CASTING_SETTING_SHADOWS_ONLY
	add_child(shadow, false, INTERNAL_MODE_FRONT)


func cut_at(height: float) -> void:
	var kept := clampf(height - (global_position.y - size.y / 2.0), 0.0, size.y)
	_look.visible = kept > 0.01
	if _look.visible:
		_look.scale.y = kept / size.y
		_look.position.y = (kept - size.y) / 2.0
