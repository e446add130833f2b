extends "air.gd"
## Agents that fly and swim, in each view.


func _terrain(middle, up, size, properties):
	var extent = size if is_3d else Vector2(size.x, size.y if is_side else size.z) * metre
	return add(
		prowl("PursuitTerrain"),
		level,
		properties.merged({position = at(middle, up), size = extent})
	)


func test_a_flier_gets_past_a_wall_without_touching_it():
	new_level()
	block(-0.2, 0.2, 0, 5, 5)
	var agent = flier(at(-8, 1), 0.25, {target_position = at(8, 1)})
	await start()
	same(await fly([agent]), [PursuitAgent.ARRIVED], agent.explain())
	near(along(agent.get_parent()), 8, 1.1)


func test_a_shut_goal_is_unreachable_until_a_wall_is_taken_away():
	new_level()
	var walls = cage(5, 4)
	var agent = flier(at(-8, 1), 0.25, {target_position = at(5, 4)})
	await start()
	same(await fly([agent]), [PursuitAgent.UNREACHABLE], agent.explain())
	walls[1].free()
	await until(func(): return agent.get_status() != PursuitAgent.UNREACHABLE, 10, "a new path")
	same(await fly([agent]), [PursuitAgent.ARRIVED], agent.explain())


func test_a_flier_goes_round_a_wall_that_is_built_in_its_way():
	new_level()
	var agent = flier(at(-12, 2), 0.25, {target_position = at(12, 2)})
	await start()
	await until(func(): return along(agent.get_parent()) > -3)
	block(-0.2, 0.2, 0, 5, 5)
	same(await fly([agent]), [PursuitAgent.ARRIVED], agent.explain())


func test_a_flier_keeps_out_of_a_no_fly_zone():
	new_level()
	_terrain(0, 2, Vector3(4, 4, 4), {travel_cost = INF})
	var agent = flier(at(-8, 2), 0.25, {target_position = at(8, 2)})
	await start()
	var nearest = [INF]
	var has_arrived = func():
		nearest[0] = minf(nearest[0], agent.get_parent().position.distance_to(at(0, 2)) / metre)
		return agent.get_status() == PursuitAgent.ARRIVED
	await until(has_arrived, 20)
	check(nearest[0] > 1.9, nearest)


## In a side view, terrains apply only to fliers and swimmers.
func test_a_walker_keeps_out_of_a_no_fly_zone():
	new_level()
	_terrain(0, 2, Vector3(6, 30, 30), {travel_cost = INF})
	var agent = walker(-8)
	await start()
	same(await verdict_for(agent, at(8)), PursuitAgent.UNREACHABLE, agent.explain())
	await seconds(4)
	check(along(agent.get_parent()) < -2.9, agent.get_parent().position)


func test_a_swimmer_stays_in_the_water():
	new_level()
	_terrain(-5, 2, Vector3(12, 4, 6), {kind = &"water"})
	var agent = flier(
		at(-9, 2), 0.25, {locomotion = PursuitAgent.SWIM, stop_distance = 0.1 * metre}
	)
	await start()
	same(await verdict_for(agent, at(-1, 1)), PursuitAgent.ARRIVED, agent.explain())
	same(await verdict_for(agent, at(12, 1)), PursuitAgent.UNREACHABLE, agent.explain())
	await seconds(2)
	near(along(agent.get_parent()), 0.5, 0.55, "it waits at the water's edge")


func test_a_walker_takes_off_and_lands_again():
	new_level()
	var agent = walker(-8)
	await start()
	agent.locomotion = PursuitAgent.FLY
	same(await verdict_for(agent, at(0, 6)), PursuitAgent.ARRIVED, agent.explain())
	var body = agent.get_parent()
	check(variant == "above" or absf(body.position.y) > 3.5 * metre, body.position)
	agent.locomotion = PursuitAgent.WALK
	same(await verdict_for(agent, at(8)), PursuitAgent.ARRIVED, agent.explain())
	near(body.position.y / metre, 0, 0.1)


func test_a_flier_follows_a_target_that_hugs_a_wall():
	new_level()
	block(0, 0.4, 0, 5, 5)
	var target = add(make("Node"), level, {position = at(0.41, 1)})
	var agent = flier(at(-3, 1), 0.25, {target = target})
	await start()
	same(await fly([agent]), [PursuitAgent.ARRIVED], agent.explain())
	check(along(agent.get_parent()) > 0.4, agent.get_parent().position)


## A shut corridor along the line, with a door across its middle.
func _corridor_with_door(properties):
	new_level()
	for end in [-16, 16]:
		block(end - 0.2, end + 0.2, 0, 2.2, 6)
	if variant != "above":
		block(-16, 16, 2.2, 3, 6)
	for side in [] if is_side else [-1, 1]:
		block(-16, 16, 0, 2.2, 0.4).position += across(side * 3)
	return door(0, properties)


func test_a_flier_opens_a_door_and_shuts_it_behind_itself():
	var gate = _corridor_with_door({close_behind = true})
	var agent = flier(at(-6, 1), 0.25, {target_position = at(14, 1)})
	var openings = record(gate.opened)
	await start()
	await until(func(): return along(agent.get_parent()) > 0)
	check(gate.open, "the door is open as the flier passes")
	same(await fly([agent]), [PursuitAgent.ARRIVED], agent.explain())
	await until(func(): return not gate.open, 3, "the door's shutting")
	same(openings.size(), 1)


func test_a_locked_door_stops_a_flier_until_that_has_the_key():
	var gate = _corridor_with_door({locked = true, key = &"brass"})
	var agent = flier(at(-6, 1), 0.25, {target_position = at(6, 1), profile = PursuitProfile.new()})
	await start()
	same(await fly([agent]), [PursuitAgent.UNREACHABLE], agent.explain())
	await seconds(3)
	check(along(agent.get_parent()) < 0 and not gate.open, agent.get_parent().position)
	agent.profile.keys = ["brass"]
	await until(func(): return agent.get_status() == PursuitAgent.ARRIVED, 5, "its arrival")


func test_a_flier_in_a_bubble_gets_past_walls_that_are_far_beyond_that():
	new_level(400)
	for place in range(-150, 151, 50):
		block(place - 0.2, place + 0.2, 0, 5, 5)
	level.get_node("Map").set("bubble_radius", 12 * metre)
	var agent = flier(at(-160, 1), 0.25, {target_position = at(160, 1), move_speed = 20 * metre})
	await start()
	same(await fly([agent]), [PursuitAgent.ARRIVED], agent.explain())


func _yard_with_flier(bake, has_cage):
	new_level()
	for place in [-12, -2]:
		block(place - 0.2, place + 0.2, 0, 5, 5)
	if has_cage:
		cage(12, 4)
	level.get_node("Map").baked_data = bake
	var agent = flier(at(-16, 1), 0.25, {target_position = at(12, 4)})
	await start()
	await until(func(): return not level.get_node("Map").is_baking())
	return agent


func test_a_saved_bake_holds_the_air_and_follows_a_level_that_has_changed():
	var agent = await _yard_with_flier(null, false)
	var map = level.get_node("Map")
	var air_and_ground = map.get_bake()
	await _yard_with_flier(air_and_ground, false)
	same(level.get_node("Map").get_statistics().tiles_loaded, air_and_ground.get_tile_count())
	agent = await _yard_with_flier(air_and_ground, true)
	check(level.get_node("Map").get_statistics().tiles_loaded > 0)
	same(await fly([agent]), [PursuitAgent.UNREACHABLE], agent.explain())
