@tool
extends StaticBody2D
## A solid rectangle that draws itself.

@export var size := Vector2(40, 40):
	set(value):
		size = value
		_box.size = value
		queue_redraw()

var _box := RectangleShape2D.new()


func _init() -> void:
	_box.size = size
	var shape := CollisionShape2D.new()
	shape.shape = _box
	add_child(shape, false, INTERNAL_MODE_FRONT)


func _draw() -> void:
	draw_rect(Rect2(_box.get_rect().position + Vector2(5, 7), size), Color(0, 0, 0, 0.35))
	draw_rect(_box.get_rect(), Color("66738c"))
	draw_rect(_box.get_rect(), Color("9aa7bf"), false, 2.0)
