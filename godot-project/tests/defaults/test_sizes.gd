extends "../support/views.gd"
## Bodies of several sizes on one map.


func _scaled_walker(place, factor):
	var agent = walker(place, "Walker%s" % factor)
	agent.get_parent().scale *= factor
	agent.get_parent().collision_layer = 4
	return agent


## The walker's width, or from the side its height.
func _girth():
	return 0.6 if is_3d else (44 if is_side else 20) / METRE


func _meshes():
	return level.get_node("Map").get_statistics().meshes


func test_each_passes_the_gaps_that_it_fits_and_says_why_it_stops():
	new_level()
	wall_with_gap(0, 1.8 * _girth())
	wall_with_gap(6, 0.7 * _girth())
	var agents = [2.5, 1.3, 0.4].map(func(factor): return _scaled_walker(-8 - 2 * factor, factor))
	await start()
	var small = agents[2]
	same(await verdict_for(small, at(12)), PursuitAgent.ARRIVED, small.explain())
	for index in [1, 0]:
		var agent = agents[index]
		same(await verdict_for(agent, at([3, 10][index])), PursuitAgent.UNREACHABLE)
		same(agent.find_path(at(-8), at(10)).status, PursuitPath.UNREACHABLE)
		await seconds(8)
		near(along(agent.get_parent()), [0, 6][index] - 1.0, 1.0, "where it stops")
		var gap = [1.8, 0.7][index] * _girth() * metre
		var said = agent.explain()
		contains(said, "high and it is" if is_side else "wide and it is")
		near(said.get_slice(") is ", 1).to_float(), gap, 0.05 * metre, said)


func test_a_radius_that_is_set_counts_in_place_of_the_shapes():
	new_level()
	wall_with_gap(0, 1.8 * _girth())
	var agent = walker(-8)
	await start()
	same(await verdict_for(agent, at(4)), PursuitAgent.ARRIVED)
	if is_side:
		agent.get_parent().scale *= 2.5
	else:
		agent.radius = 1.25 * _girth() * metre
	await seconds(2)
	same(await verdict_for(agent, at(-8)), PursuitAgent.UNREACHABLE)


func test_a_mesh_is_dropped_after_its_last_user_and_there_are_at_most_eight():
	new_level()
	await start()
	same(_meshes(), 1)
	expect_message("more than 8 sizes")
	var agents = []
	for index in 10:
		agents.append(_scaled_walker(3 * index - 15, 0.3 * 1.3 ** index))
		agents[-1].target_position = agents[-1].get_parent().position
	await seconds(2)
	same(_meshes(), 8)
	agents.map(func(agent): agent.get_parent().free())
	await seconds(20)
	same(_meshes(), 8)
	await seconds(12)
	same(_meshes(), 1)


func test_an_agent_takes_the_map_that_is_nearest_in_the_tree():
	new_level()
	var wing = add(make("Node"), level)
	var own_map = add(prowl("PursuitMap"), wing)
	var agents = [walker(-4, "Outside"), walker(4, "Inside")]
	agents[1].get_parent().reparent(wing, false)
	own_map.collision_mask = 1
	wall_with_gap(0, 0.1).map(func(wall): wall.collision_layer = 2)
	agents.map(func(agent): agent.get_parent().collision_mask = 3)
	await start()
	await until(own_map.is_ready)
	await seconds(2)
	var ways = agents.map(func(agent): return agent.find_path(at(-4), at(4)).status)
	same(ways, [PursuitPath.UNREACHABLE, PursuitPath.COMPLETE])
