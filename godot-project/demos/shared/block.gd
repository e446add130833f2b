@tool
extends StaticBody3D
## A solid box with a mesh to match.

enum Pattern { STONE, PLANKS, LEAVES, LAND, WALLPAPER, TILES, BRICK, PLAIN }

@export var size := Vector3.ONE:
	set(value):
		size = value
		_box.size = value
		_mesh.size = value
@export var color := Color("8792a8"):
	set(value):
		color = value
		_material.set_shader_parameter("color", value)
@export var pattern := Pattern.STONE:
	set(value):
		pattern = value
		_material.set_shader_parameter("pattern", value)

var _box := BoxShape3D.new()
var _mesh := BoxMesh.new()
var _look := MeshInstance3D.new()
var _material := ShaderMaterial.new()


func _init() -> void:
	_material.shader = preload("surface.gdshader")
	_material.set_shader_parameter("color", color)
	_mesh.material = _material
	var shape := CollisionShape3D.new()
	shape.shape = _box
	add_child(shape, false, INTERNAL_MODE_FRONT)
	_look.mesh = _mesh
	add_child(_look, false, INTERNAL_MODE_FRONT)
