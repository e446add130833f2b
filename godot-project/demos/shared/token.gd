@tool
extends Node2D
## A character seen from above, facing +X.

@export var color := Color("ef6f6c")


func _draw() -> void:
	draw_circle(Vector2.ZERO, 14.0, color.darkened(0.5), true, -1.0, true)
	draw_circle(Vector2.ZERO, 12.0, color, true, -1.0, true)
	draw_line(Vector2(3, 0), Vector2(14, 0), Color("141a26"), 6.0)
