extends "res://addons/prowl/scenes/guard_2d.gd"
## The ready guard for a side view. Its origin is at its soles.
##
## It needs a PlatformerMap2D in the level and a player in the group "player".
## Copy it and make it yours.


func _ready() -> void:
	# A guard that is placed mirrored starts facing left. The mirroring moves to its figure.
	if transform.determinant() < 0.0:
		transform = Transform2D(0.0, scale.abs(), 0.0, position)
		($Figure as Node2D).scale.x *= -1.0
	super()
