@tool
extends Node2D
## Draws grass over a rectangle.

@export var area := Rect2(-150, -75, 300, 150)


func _draw() -> void:
	var rng := RandomNumberGenerator.new()
	rng.seed = 3
	draw_rect(area, Color("2f6a40"))
	for blade in int(area.get_area() / 45.0):
		var root := area.position + Vector2(rng.randf(), rng.randf()) * area.size
		var tip := root + Vector2(rng.randf_range(-5, 5), -rng.randf_range(7, 14))
		draw_line(root, tip, Color("4caf5f").lerp(Color("b4e880"), rng.randf()), 2.0)
