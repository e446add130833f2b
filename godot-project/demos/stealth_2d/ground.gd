@tool
extends Node2D
## Draws flagstones, or grass, over a rectangle.

@export var area := Rect2(0, 0, 1280, 720)
@export var is_grass := false


func _draw() -> void:
	var rng := RandomNumberGenerator.new()
	rng.seed = 3
	if is_grass:
		draw_rect(area, Color("1f452b"))
		for blade in int(area.get_area() / 45.0):
			var root := area.position + Vector2(rng.randf(), rng.randf()) * area.size
			var tip := root + Vector2(rng.randf_range(-5, 5), -rng.randf_range(7, 14))
			draw_line(root, tip, Color("2f7a3d").lerp(Color("7fb856"), rng.randf()), 2.0)
		return
	draw_rect(area, Color("1a202d"))
	for row in int(area.size.y / 40.0):
		for column in int(area.size.x / 64.0) + 1:
			var slab := Rect2(
				area.position + Vector2(column - row % 2 / 2.0, row) * Vector2(64, 40),
				Vector2(62, 38)
			)
			draw_rect(slab.intersection(area), Color("222a3a").lerp(Color("293244"), rng.randf()))
