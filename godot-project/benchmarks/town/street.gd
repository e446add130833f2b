extends "town.gd"
## The town from the side: its rows are laid end to end as one street, and its houses are sheds
## that have to be jumped. The plan's two axes both run along the street.

const SHED := Vector2(3, 1.5)
const CHARACTER_LAYER := 4


func _init(blocks_across: int) -> void:
	is_3d = false
	blocks = blocks_across
	_solids = Node2D.new()
	add_child(_solids)
	_add_house(Vector2(width(), 2), Vector2(width() / 2.0, 1), 0.0)
	for index in blocks * blocks:
		_add_house(SHED, Vector2((index + 0.5) * BLOCK, -SHED.y / 2.0), 0.0)


func width() -> float:
	return blocks * blocks * BLOCK


func crossing(index: Vector2i) -> Vector2:
	return Vector2((index.x + index.y * blocks) * BLOCK, 0)


func round_of_block(index: int) -> Variant:
	var place := street_place(index)
	return PackedVector2Array([to_world(place + Vector2(BLOCK, 0)), to_world(place)])


func to_world(place: Vector2) -> Variant:
	var along := place.x + place.y
	var is_on_shed := absf(fposmod(along, BLOCK) - BLOCK / 2.0) < SHED.x / 2.0 + 0.5
	return Vector2(along, -SHED.y if is_on_shed else 0.0) * PIXELS_PER_METRE


func place_of(node: Node) -> Vector2:
	return Vector2(super(node).x, 0)


## Characters pass through each other, as the ready guards of a side view do.
func character(place: Vector2) -> Node:
	var body := CharacterBody2D.new()
	var box := RectangleShape2D.new()
	box.size = Vector2(24, 48)
	_add_shape(body, box).set("position", Vector2.UP * box.size.y / 2.0)
	body.collision_layer = CHARACTER_LAYER
	body.position = to_world(place)
	return body


func new_map() -> Node:
	return PlatformerMap2D.new()


func new_agent() -> Node:
	return PlatformerAgent2D.new()


func new_guard() -> Node:
	return preload("res://addons/prowl/scenes/guard_side.tscn").instantiate()


func engine_chaser_script() -> GDScript:
	return preload("engine_chaser_side.gd")


## The engine has no navigation for a side view.
func bake_for_engine() -> Node:
	return Node.new()
