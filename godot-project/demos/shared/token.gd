@tool
extends Node2D
## A character seen from above, facing +X.

@export var color := Color("ef6f6c")


func _draw() -> void:
	draw_circle(Vector2.ZERO, 16.0, Color(0, 0, 0, 0.3), true, -1.0, true)
	for side: float in [-1.0, 1.0]:
		draw_circle(Vector2(6, 12 * side), 4.0, color.darkened(0.45), true, -1.0, true)
		draw_circle(Vector2(-1, 7 * side), 8.0, color.darkened(0.2), true, -1.0, true)
	draw_circle(Vector2.ZERO, 8.5, color.lightened(0.2), true, -1.0, true)
	draw_arc(Vector2.ZERO, 7.0, -0.9, 0.9, 8, Color("141a26"), 3.5, true)
