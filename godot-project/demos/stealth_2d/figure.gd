extends Sprite2D
## A character that faces four ways and stays upright. Its columns are right, down, left and up.

## If off, connect a mover's [signal PursuitAgent2D.facing_changed] to [method face].
@export var follows_rotation := true

var _walked := 0.0

@onready var _body: Node2D = get_parent()
@onready var _last_place := _body.global_position


func _physics_process(_delta: float) -> void:
	var stride := _body.global_position.distance_to(_last_place)
	_last_place = _body.global_position
	_walked = _walked + stride if stride > 0.1 else 0.0
	frame_coords.y = int(_walked / 16.0) % 2
	global_rotation = 0.0
	if follows_rotation:
		face(posmod(roundi(_body.global_rotation / (PI / 2.0)), 4))


func face(index: int) -> void:
	frame_coords.x = index
