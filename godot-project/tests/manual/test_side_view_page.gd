extends "page.gd"


func variants():
	return ["2D"]


func _jumps_onto_the_ledge(level):
	var agent = level.get_node("Enemy/Agent")
	var kinds = record(agent.link_entered)
	await until(agent.is_target_reached)
	same(kinds, [PursuitPath2D.JUMP])
	near(level.get_node("Enemy").position.y, 396, 0.5)


func test_the_first_chaser():
	await _jumps_onto_the_ledge(await start_before("side_view", "PlatformerMap2D"))


func test_a_controller_of_ones_own():
	read("side_view")
	var level = level_before("PlatformerMap2D")
	level.get_node("Enemy").set_script(script_called("enemy.gd"))
	level.get_node("Enemy/Agent").move_parent = false
	await _jumps_onto_the_ledge(await start(level))
