extends PursuitDoor2D
## A sliding door. Agents open it by themselves; let your player set [member PursuitDoor2D.open].
##
## Its leaf follows its [member PursuitDoor2D.size]. Copy it and make it yours.

@onready var _leaf: AnimatableBody2D = $Leaf


func _ready() -> void:
	# The engine's collisions with a stretched body have holes, so its shape is resized instead.
	var stretch := size / Vector2(48.0, 10.0)
	var shape := RectangleShape2D.new()
	shape.size = Vector2(48.0, 6.0) * stretch
	($Leaf/Shape as CollisionShape2D).shape = shape
	($Leaf/Occluder as Node2D).scale *= stretch
	($Leaf/Look as Node2D).scale *= stretch
	_leaf.position.x = _wanted_place()


func _physics_process(delta: float) -> void:
	if _leaf.position.x != _wanted_place():
		var share := delta / open_time if open_time > delta else 1.0
		_leaf.position.x = move_toward(_leaf.position.x, _wanted_place(), size.x * share)


func _wanted_place() -> float:
	return -size.x if open else 0.0
