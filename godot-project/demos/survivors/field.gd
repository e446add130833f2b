extends Node2D
## An endless field. The plots near the player have their rocks, and the others are freed.

const PLOT := 400.0
## How many plots each way from the player's are kept.
const REACH := 4

@export var player: Node2D

var _plots := {}
var _middle := Vector2i.MAX


func _physics_process(_delta: float) -> void:
	var middle := Vector2i((player.position / PLOT).floor())
	if middle == _middle:
		return
	_middle = middle
	var near := Rect2i(middle, Vector2i.ONE).grow(REACH)
	for key: Vector2i in _plots.keys():
		if not near.has_point(key):
			(_plots[key] as Node).queue_free()
			_plots.erase(key)
	for x in range(near.position.x, near.end.x):
		for y in range(near.position.y, near.end.y):
			if not Vector2i(x, y) in _plots:
				_plots[Vector2i(x, y)] = _add_rock(Vector2i(x, y))


## A plot always gets the same rock, so the player can come back to it.
func _add_rock(key: Vector2i) -> Node:
	var rng := RandomNumberGenerator.new()
	rng.seed = hash(key)
	var rock := StaticBody2D.new()
	rock.position = (Vector2(key) + Vector2(rng.randf_range(0.25, 0.75), rng.randf())) * PLOT
	var outline := PackedVector2Array()
	for corner in 8:
		outline.append(Vector2.from_angle(corner * TAU / 8) * rng.randf_range(40, 54))
	var shape := CollisionPolygon2D.new()
	shape.polygon = outline
	rock.add_child(shape)
	var picture := Polygon2D.new()
	picture.polygon = outline
	picture.color = Color("56607a")
	rock.add_child(picture)
	add_child(rock)
	return rock
