extends "indoors.gd"
## What an agent heeds while it is on a link, and the queue for one.


func variants():
	return ["", "plane"]


func _bridge(properties = {}):
	for x in [-8, 8]:
		slab(Vector3(x - 5, -1, -5), Vector3(x + 5, 0, 5))
	var ends = {start_position = at(-4, 0), end_position = at(4, 0), kind = PursuitPath.BRIDGE}
	var link = add(PursuitLink.new(), self, ends.merged(properties))
	await start()
	return link


func _crosser(properties = {}):
	var agent = walker(at(-8, 0), properties.merged({target_position = at(9, 0)}))
	await until(func(): return agent.get_status() == PursuitAgent.ON_LINK)
	return agent


func test_it_heeds_its_speed_and_lets_go_when_told_or_moved():
	var link = await _bridge()
	var agent = await _crosser()
	same(agent.get_current_link(), link)
	for speed in [1.0, 0.0, 3.0]:
		agent.move_speed = speed
		var before = place_of(agent).x
		await seconds(1)
		near(place_of(agent).x - before, speed, 0.01)
	agent.cancel_link()
	var let_go = place_of(agent)
	await seconds(1)
	same(heard(agent, "link_exited").size(), 1)
	# On a plane nothing falls, and it walks back to the mesh.
	check(is_plane or place_of(agent).y < -2 and absf(place_of(agent).x - let_go.x) < 0.01)
	agent.get_parent().free()
	agent = await _crosser()
	await seconds(0.5)
	agent.get_parent().position = at(8, 3)
	await all_arrive([agent], 1)


func test_stop_ends_a_wait_for_finish_link():
	await _bridge()
	var agent = await _crosser({auto_traverse_links = false})
	agent.stop()
	agent.target_position = at(-11, 3)
	same(heard(agent, "link_exited"), [true])
	await all_arrive([agent], 3)


func test_no_more_are_on_it_than_its_capacity():
	await _bridge({capacity = 2})
	var agents = []
	for index in 6:
		var place = at(-9 if index % 3 else 9, index * 1.4 - 3.5)
		agents.append(walker(place, {target_position = -place * 1.2}))
	var counts = []
	var is_over = func():
		counts.append(
			agents.filter(func(agent): return agent.get_status() == PursuitAgent.ON_LINK).size()
		)
		return agents.all(func(agent): return agent.is_target_reached())
	await until(is_over, 25)
	same(counts.max(), 2)
	check(agents.any(func(agent): return PursuitAgent.QUEUED in heard(agent, "status_changed")))


func test_a_save_made_on_it_carries_on_across():
	await _bridge({name = "Link"})
	var agent = await _crosser()
	await seconds(1)
	for node in find_children("@*", "", true, false):
		node.name = node.name.validate_node_name()
	var saved = ProwlServer.save_state(self)
	var place = place_of(agent)
	await all_arrive([agent], 4)
	agent.get_parent().position = place
	same([ProwlServer.load_state(self, saved), agent.get_status()], [OK, PursuitAgent.ON_LINK])
	await seconds(0.2)
	near(place_of(agent), place + at(0.7, 0), 0.1)
