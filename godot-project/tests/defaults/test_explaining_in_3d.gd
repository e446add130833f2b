extends "../support/views.gd"
## What an agent says when it falls, and when its map is baked only round the player.


func variants():
	return ["3D"]


func test_a_walker_says_that_it_falls_only_where_nothing_is_under_it():
	new_level()
	var agent = walker(-6)
	var body = guard(-4, {route = [at(5)]})
	await start()
	agent.target_position = at(5)
	agent.get_parent().position.y += 20
	body.position.y -= 20
	await seconds(0.5)
	check(not "falling" in agent.explain(), agent.explain())
	contains(body.get_node("ProwlGuard").explain(), "It is falling, and no collider")


func test_a_path_that_ends_short_is_not_given_as_the_whole_way():
	new_level()
	block(-400, 400, -1, 0, 10)
	level.find_children("*", "PursuitMap", true, false)[0].bubble_radius = 20
	var agent = walker(-6)
	await start()
	agent.target_position = at(300)
	await seconds(1)
	contains(agent.explain(), "with at least 30")
