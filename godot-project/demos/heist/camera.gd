extends Camera3D
## Follows the thief, but not so far that the fields round the level fill the view.

const Cutaway := preload("house/cutaway.gd")
const OFFSET := Vector3(0, 13.6, 9.6)
const OUTDOORS := AABB(Vector3(-6.5, 0, 2), Vector3(13, 10, 8.5))
const INDOORS := AABB(Vector3(-2.5, 0, -6.5), Vector3(5, 10, 2.5))

@export var thief: Node3D
@export var house: Cutaway


func _ready() -> void:
	position = _wanted_position()


func _process(delta: float) -> void:
	position = position.lerp(_wanted_position(), 1.0 - exp(-4.0 * delta))


func _wanted_position() -> Vector3:
	var bounds := INDOORS if house.covers(thief) else OUTDOORS
	return thief.position.clamp(bounds.position, bounds.end) + OFFSET
