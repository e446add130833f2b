extends "air.gd"
## Fliers of three sizes in generated houses, buildings and caves, which are built in each way.

const Plan := preload("../support/levels/plan.gd")
const Maze := preload("../support/levels/maze.gd")
const Builder := preload("../support/levels/builder.gd")


func variants():
	return ["3D"]


## Builds a plan, and returns a flier of each radius at its start.
func _fliers_in(plan, level_seed, radii):
	new_level()
	level.get_child(0).free()
	var site = add(Builder.new(plan, Builder.WAYS[level_seed % 5]), level)
	var agents = []
	for radius in radii:
		var settings = {move_speed = 8, avoidance_enabled = false, stop_distance = 0.3}
		agents.append(flier(plan.start + at(agents.size(), 3), radius, settings))
	await start()
	# The map has got ready although the cart never stops. Its rebakes would only slow the rest.
	site.cart.free()
	return agents


func test_fliers_get_into_every_room_of_a_house():
	for level_seed in seeds_for(2, 100):
		var plan = Plan.new(level_seed)
		var agents = await _fliers_in(plan, level_seed, [0.12, 0.18, 0.25])
		# Any flier of these sizes fits where a walker does.
		for spot in plan.spots.filter(func(spot): return spot.is_reachable):
			for agent in agents:
				agent.target_position = spot.place + at(0, 1)
			var verdicts = await fly(agents, 40)
			var what = "seed %d, %s" % [level_seed, spot.name]
			same(verdicts, [PursuitAgent.ARRIVED, PursuitAgent.ARRIVED, PursuitAgent.ARRIVED], what)


## Takes an opening's plug away, or gives it one. A plug that would bury a flier is left out.
func _toggle_plug(opening, agents):
	var is_clear = func(agent):
		return agent.get_parent().position.distance_to(opening.transform.origin) > opening.width + 1
	if opening.plug != null:
		opening.plug.free()
		opening.plug = null
	elif agents.all(is_clear):
		opening.plug = block(0, opening.width, 0, opening.width, Maze.WALL)
		opening.plug.transform = opening.transform


func _cell_of(maze, agent):
	var cell = Vector3i((maze.frame.inverse() * agent.get_parent().position / Maze.CELL).round())
	return cell if cell in maze.cells else Maze.OUTSIDE


func test_fliers_reach_what_a_flood_does_while_walls_come_and_go():
	var counts = {PursuitAgent.ARRIVED: 0, PursuitAgent.UNREACHABLE: 0}
	for level_seed in seeds_for(5, 100):
		var maze = Maze.new(level_seed)
		var agents = await _fliers_in(maze, level_seed, Maze.RADII)
		var rng = RandomNumberGenerator.new()
		rng.seed = level_seed
		for cell in maze.cells:
			for agent in agents:
				agent.target_position = maze.middle_of(cell)
			if rng.randf() < 0.3:
				await ticks(rng.randi_range(2, 20))
				_toggle_plug(maze.openings[rng.randi() % maze.openings.size()], agents)
				await keep_flying(agents, 2.0)
			var verdicts = await fly(agents, 40)
			for index in agents.size():
				var reached = maze.flood(_cell_of(maze, agents[index]), Maze.RADII[index])
				var expected = PursuitAgent.ARRIVED if cell in reached else PursuitAgent.UNREACHABLE
				same(
					verdicts[index],
					expected,
					"seed %d, %s: %s" % [level_seed, cell, agents[index].explain()]
				)
				counts[expected] += 1
	check(counts.values().min() > counts.values().max() / 5, counts)
