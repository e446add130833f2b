extends "../support/live.gd"
## Bodies on the stairs and in the doorways of a house.

const GUARD := preload("res://addons/prowl/scenes/guard_3d.tscn")


func test_house_stairs_are_walked_up_and_down_at_any_angle_and_pace():
	flat()
	var flight = add(Node3D.new())
	await bake()
	for trial in size_for(6, 60):
		var step = [[0.19, 0.26], [0.18, 0.25], [0.34, 0.3]][trial % 3]
		flight.free()
		flight = add(Node3D.new(), self, {rotation = Vector3.UP * trial * 0.37})
		for index in 16:
			var high = Vector3(8, (index + 1) * step[0], 0.6)
			block(Vector3(index * step[1], 0, -0.6), high, "StaticBody", flight)
		await settle()
		var ends = [Vector3(-3, 0, 2), Vector3(7, 16 * step[0], 0)]
		var pace = {move_speed = [1.0, SPEED][trial % 2], stop_distance = 0.3}
		var agent = pursuer(flight.transform * ends[0], pace)
		for end in [1, 0]:
			agent.target_position = flight.transform * ends[end]
			await arrives(agent, 1 + 13 / agent.move_speed)
			near(place_of(agent).y, ends[end].y, 0.2, "its height on flight %d" % trial)
		agent.get_parent().free()


func test_a_flight_between_thin_bannisters_is_entered_from_any_side():
	flat()
	for index in 16:
		block(Vector3(-0.28, 0, index * 0.26 - 1.2), Vector3(1.02, (index + 1) * 0.18, 6))
	for x in [-0.33, 1.02]:
		block(Vector3(x, 0, -1.2), Vector3(x + 0.05, 4, 3))
	await bake()
	for hour in 8:
		var start = Vector3(4.5, 0, 0).rotated(Vector3.UP, hour * PI / 7)
		var agent = pursuer(start, {target_position = Vector3(0.37, 2.88, 5)})
		await arrives(agent)
		check(not PursuitAgent.RepathReason.STUCK in heard(agent), "it stuck, from %s" % start)
		agent.get_parent().free()


func test_a_door_frame_is_no_step():
	flat()
	block(Vector3(-20, 0, -0.1), Vector3(-0.65, 3, 0.1))
	block(Vector3(0.65, 0, -0.1), Vector3(20, 3, 0.1))
	block(Vector3(-0.65, 2.04, -0.1), Vector3(0.65, 3, 0.1))
	await bake()
	for x in range(-6, 7, 2):
		var agent = pursuer(Vector3(x, 0, 2), {target_position = Vector3(-x, 0, -2)})
		await play(func(): return agent.is_target_reached() or place_of(agent).y > 0.05, 8)
		check(agent.is_target_reached(), "it is at %s" % place_of(agent))
		agent.get_parent().free()


func test_a_door_of_one_metre_is_walked_through_at_any_angle():
	var frame = add(Node3D.new())
	block(Vector3(-5, -1, -5), Vector3(5, 0, 5), "StaticBody", frame)
	block(Vector3(-5, 0, -0.1), Vector3(-0.5, 3, 0.1), "StaticBody", frame)
	block(Vector3(0.5, 0, -0.1), Vector3(5, 3, 0.1), "StaticBody", frame)
	await bake()
	for trial in size_for(12, 100):
		frame.rotation.y = trial * 0.37
		await ticks(2)
		await settle()
		var goal = {target_position = frame.transform * Vector3(trial % 5 - 2, 0, -3)}
		var agent = pursuer(frame.transform * Vector3(3, 0, 2), goal)
		await arrives(agent, 4.5)
		agent.get_parent().free()


func test_the_ready_guard_skips_a_stop_only_if_it_cannot_be_reached():
	flat()
	block(Vector3(-6, 0, -0.25), Vector3(6, 3, 0.25))
	block(Vector3(11.7, 0, 5.7), Vector3(12.3, 2.2, 6.3))
	var stops = [Vector3(0, 0, -4), Vector3(30, 0, -4), Vector3(12, 2.2, 6), Vector3(0, 0, 4)]
	var walker = add(GUARD.instantiate(), self, {position = stops[3], route = stops})
	await bake()
	for visit in [[stops[0], 1.2], [Vector3(19.5, 0, -4), 0.5], [stops[2], 3], [stops[3], 1.2]]:
		var is_there = func(): return walker.position.distance_to(visit[0]) < visit[1]
		await until(is_there, 16.0, str(visit[0]))
