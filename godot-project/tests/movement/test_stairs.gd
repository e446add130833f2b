extends "indoors.gd"
## Bodies glide over stairs, on the floor and at their own pace.

const Figure := preload("figure.gd")


func _flight(riser, tread, size = 1.0):
	var flight = add(Node3D.new(), self, {rotation = Vector3.UP * 0.3})
	slab(Vector3(-9, -1, -6) * size, Vector3(12, 0, 6) * size, flight)
	for index in 12:
		var high = Vector3(9, (index + 1) * riser, 1)
		slab(Vector3(index * tread, 0, -1) * size, high * size, flight)
	return flight


## Walks up and down, and checks each tick on the steps.
func _walk(agent, flight, step, size = 1.0):
	var body = agent.get_parent()
	for end in [Vector3(8, 12 * step[0], 0), Vector3(-4, 0, 0)]:
		agent.target_position = flight.transform * (end * size)
		var moves = []
		var last = [body.position]
		var note = func():
			var height = body.position.y / size / step[0]
			var move = (body.position - last[0]) * 60 / agent.move_speed
			last[0] = body.position
			if height > 0.05 and height < 11.95:
				moves.append([Vector2(move.x, move.z).length(), absf(move.y), body.is_on_floor()])
			return agent.is_target_reached()
		await until(note, 6 + 15 * size / agent.move_speed)
		var what = "%s at size %s toward %s" % [step, size, end]
		var paces = moves.map(func(move): return move[0])
		check(paces.min() > 0.95 and paces.max() < 1.05, "%s: pace %s" % [what, paces.min()])
		var steepest = moves.map(func(move): return move[1]).max()
		check(steepest < 1.35 * step[0] / step[1], "%s: slope %s" % [what, steepest])
		same(moves.filter(func(move): return not move[2]).size(), 0, what + ": ticks in the air")


func test_a_figure_walks_them_from_its_velocity_and_another_by_root_motion():
	var flight = _flight(0.17, 0.3)
	await start()
	for uses_root_motion in [false, true]:
		var figure = add(Figure.new(uses_root_motion), self, {position = Vector3(-4, 0, 1)})
		figure.agent.move_speed = 1.5
		figure.agent.acceleration = 3.0
		figure.agent.max_turn_speed = 270.0
		await _walk(figure.agent, flight, [0.17, 0.3])
		check(figure.skeleton.get_bone_pose_rotation(3) != Quaternion.IDENTITY)
		figure.free()


func test_any_size_and_shape_of_body_does():
	for size in [1.0, 0.1, 10.0]:
		for step in [[0.19, 0.26], [0.3, 0.4]]:
			var flight = _flight(step[0], step[1], size)
			var lengths = {agent_radius = 0.4, agent_height = 1.8, max_step = 0.35, tile_size = 16}
			lengths.merge({cell_size = 0.147, cell_height = 0.05})
			for key in lengths:
				lengths[key] *= size
			await start(lengths)
			for shape in [CapsuleShape3D.new(), CylinderShape3D.new()]:
				shape.radius = 0.35 * size
				shape.height = 1.8 * size
				var body = solid(
					"CharacterBody", shape, flight.transform * Vector3(-4 * size, 0, 0)
				)
				body.get_node("Shape").position.y = 0.9 * size
				var pace = {move_speed = SPEED * size, stop_distance = size}
				await _walk(add(PursuitAgent.new(), body, pace), flight, step, size)
				body.free()
			flight.free()
			map.free()
