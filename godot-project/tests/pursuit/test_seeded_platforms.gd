extends "../support/chase.gd"
## Sixteen towers with gaps and cliffs between them, and no link placed by hand.

const LIMITS := {max_jump_distance = 2.5, max_drop_height = 3.0, max_climb_height = 1.8}

var rng := RandomNumberGenerator.new()


## Each tower is a box whose top is its floor.
func _towers():
	var edges = [[], []]
	for axis in edges:
		var start = 0.0
		for index in 4:
			axis.append([start, start + rng.randf_range(3, 5)])
			start = (
				axis[-1][1]
				+ [0.0, 0.0, rng.randf_range(0.5, 2.4), rng.randf_range(1, 4)][rng.randi() % 4]
			)
	var towers = []
	for index in 16:
		var x = edges[0][index % 4]
		var z = edges[1][index / 4]
		var top = [0.0, 0.0, 0.2, rng.randf_range(-2, 2), rng.randf_range(-4, 4)][rng.randi() % 5]
		towers.append(AABB(Vector3(x[0], -9, z[0]), Vector3(x[1] - x[0], top + 9, z[1] - z[0])))
	return towers


## From the limits and the boxes alone.
func _can_pass(a, b):
	var gaps = (a.position - b.end).max(b.position - a.end)
	var gap = maxf(gaps.x, gaps.z)
	var rise = b.end.y - a.end.y
	var highest = LIMITS.max_climb_height if gap < 0.01 else 0.35
	return gap <= LIMITS.max_jump_distance and rise <= highest and -rise <= LIMITS.max_drop_height


func _reachable(towers):
	var found = [5]
	for index in found:
		for other in 16:
			var is_beside = absi(index % 4 - other % 4) + absi(index / 4 - other / 4) == 1
			if is_beside and not other in found and _can_pass(towers[index], towers[other]):
				found.append(other)
	return found.slice(1)


func _is_in_a_collider(agent, query):
	query.transform.origin = place_of(agent) + Vector3.UP
	return not get_viewport().world_3d.direct_space_state.intersect_shape(query, 1).is_empty()


func test_platforms():
	ProwlServer.deterministic = true
	var query = PhysicsShapeQueryParameters3D.new()
	query.shape = CapsuleShape3D.new()
	query.shape.radius = 0.3
	query.shape.height = 1.5
	query.collision_mask = 1
	var tally = {places = 0, reached = 0, links = 0, in_colliders = 0, drops_upward = 0}
	var on_link = func(kind, from, to):
		tally.links += 1
		tally.drops_upward += int(kind == PursuitPath.DROP and to.y >= from.y)
	for seed_value in seeds_for(3 if is_threaded() else 16, 200):
		rng.seed = seed_value
		var level = add(Node3D.new(), self, {rotation = Vector3(0, rng.randf() * TAU, 0)})
		var towers = _towers()
		var tops = towers.map(
			func(one): return level.to_global(one.get_center() + Vector3.UP * one.size.y / 2)
		)
		for tower in towers:
			block(tower.position, tower.end, "StaticBody", level)
		await bake(LIMITS)
		var agents = _reachable(towers).map(
			func(index):
				return pursuer(tops[5], {target_position = tops[index], avoidance_enabled = false})
		)
		for agent in agents:
			agent.link_entered.connect(on_link)
		var is_over = func():
			var going = agents.filter(func(agent): return not agent.is_target_reached())
			tally.in_colliders += going.filter(_is_in_a_collider.bind(query)).size()
			return going.is_empty()
		await play(is_over, 40)
		for agent in agents:
			tally.places += 1
			tally.reached += int(agent.is_target_reached())
			if not agent.is_target_reached():
				print(
					"missed: ",
					[
						seed_value,
						tops.find(agent.target_position),
						level.to_local(place_of(agent)),
						heard(agent).slice(-5),
						heard(agent, "target_unreachable")
					]
				)
		for node in actors.get_children() + [map, level]:
			node.free()
	print(tally)
	check(tally.reached == tally.places and tally.links > tally.places, tally)
	same([tally.in_colliders, tally.drops_upward], [0, 0])
