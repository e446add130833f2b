extends "air.gd"
## Fliers in a side view.


func variants():
	return ["side"]


func test_a_flier_goes_round_the_end_of_a_one_way_platform():
	for place in range(-5, 6):
		new_level()
		block(-3.125, 3.125, 4.5, 4.8).get_node("Shape").one_way_collision = true
		var agent = flier(at(place / 2.0, 8.4), 10 / METRE, {target_position = at(0, 1)})
		await start()
		same(await fly([agent], 4), [PursuitAgent.ARRIVED], agent.explain())
