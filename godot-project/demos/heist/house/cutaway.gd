extends Node3D
## Opens the house like a doll's house while the thief is inside. This changes only what is drawn.
##
## Each `Piece` under it is cut off, a storey higher if it is in the group "backdrop".
## Nodes in the group "indoors" show on the thief's storey, and "facade" ones below the cut.

const Piece := preload("piece.gd")
const STOREY := 3.2
const WAIST := 1.15
const UNCUT := 12.0

@export var thief: Node3D
## The house's ground plan, in X and Z.
@export var footprint := Rect2(-10, -12, 20, 12)

var _cut := UNCUT

@onready var _pieces := find_children("*", "StaticBody3D").filter(
	func(body: Node) -> bool: return body is Piece
)


func _process(delta: float) -> void:
	var feet := thief.global_position.y
	var is_open := covers(thief)
	var cut := move_toward(_cut, snappedf(feet, 0.01) + WAIST if is_open else UNCUT, 30.0 * delta)
	if cut != _cut:
		_cut = cut
		for piece: Piece in _pieces:
			piece.cut_at(cut + (STOREY - WAIST - 0.21 if piece.is_in_group(&"backdrop") else 0.0))
		for node: Node3D in get_tree().get_nodes_in_group(&"facade"):
			node.visible = node.global_position.y < cut
	for node: Node3D in get_tree().get_nodes_in_group(&"indoors"):
		var rise := node.global_position.y - feet
		node.visible = not covers(node) or (rise > 0.4 - STOREY and rise < WAIST)
		if node is CharacterBody3D and covers(node) and not is_open:
			# Their marks and remarks would show through the walls.
			node.visible = (
				node.visible and node.global_position.distance_to(thief.global_position) < 4
			)


func covers(node: Node3D) -> bool:
	return footprint.has_point(Vector2(node.global_position.x, node.global_position.z))
