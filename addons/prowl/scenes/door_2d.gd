extends PursuitDoor2D
## A sliding door. Agents open it by themselves; let your player set [member PursuitDoor2D.open].
##
## Its leaf is as wide as its [member PursuitDoor2D.size]. Copy it and make it yours.

@onready var _leaf: AnimatableBody2D = $Leaf


func _ready() -> void:
	_leaf.scale.x = size.x / 48.0
	_leaf.position.x = _wanted_place()


func _physics_process(delta: float) -> void:
	if _leaf.position.x != _wanted_place():
		var speed := size.x / maxf(open_time, delta)
		_leaf.position.x = move_toward(_leaf.position.x, _wanted_place(), speed * delta)


func _wanted_place() -> float:
	return -size.x if open else 0.0
