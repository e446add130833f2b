extends "res://addons/prowl/scenes/guard_2d.gd"
## The ready guard for a side view. Its origin is at its soles.
##
## It needs a PlatformerMap2D in the level and a player in the group "player".
## Copy it and make it yours.


func _agent_class() -> String:
	return "PlatformerAgent2D"
