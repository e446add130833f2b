extends "tiles.gd"
## Platforms in 2D. The water between the banks is a collider that the agents run into.


class Raft:
	extends AnimatableBody2D
	var goal := Vector2.INF
	var drift := Vector2.ZERO
	var spin := 0.0

	func _physics_process(delta):
		var place = position.move_toward(goal, 120 * delta) if goal.is_finite() else position
		transform = Transform2D(rotation + spin * delta, place + drift * delta)


func _river():
	var level = add(Node2D.new())
	solid(box(Vector2(400, 4000)), Vector2.ZERO, StaticBody2D, level)
	var stops = [-150, 150].map(
		func(x): return add(Marker2D.new(), level, {position = Vector2(x, 0)})
	)
	var raft = solid(box(Vector2(100, 100)), Vector2(150, 0), Raft, level)
	raft.name = "Raft"
	var platform = add(PursuitPlatform2D.new(), raft, {stops = stops})
	platform.stop_requested.connect(func(index): raft.goal = stops[index].position)
	add(PursuitMap2D.new(), level, {bake_bounds = Rect2(-500, -300, 1000, 600)})
	ProwlServer.deterministic = true
	return level


func test_a_raft_is_called_boarded_ridden_and_left():
	_river()
	var agents = []
	for index in 5:
		var place = Vector2(400 if index % 3 == 1 else -400, index * 50 - 100)
		agents.append(walker(place, {target_position = -place}))
	await until(func(): return agents.all(func(agent): return agent.is_target_reached()), 30)


func test_a_save_at_any_tick_carries_on():
	var with_guard = func():
		var made = _river()
		walker(Vector2(-260, 0), {}, 12.0, made).get_parent().name = "Guard"
		return made
	var level = with_guard.call()
	var agent = level.get_node("Guard/Agent")
	agent.target_position = Vector2(300, 0)
	var saves = []
	var note = func():
		var places = ["Guard", "Raft"].map(func(path): return level.get_node(path).position)
		saves.append([ProwlServer.save_state(level), places])
		return agent.is_target_reached()
	await until(note, 15)
	level.free()
	for tick in range(0, saves.size(), size_for(29, 1)):
		var copy = with_guard.call()
		for index in 2:
			var node = copy.get_node(["Guard", "Raft"][index])
			node.set("sync_to_physics", false)
			node.position = saves[tick][1][index]
		same(ProwlServer.load_state(copy, saves[tick][0]), OK)
		var limit = (saves.size() - tick) / 60.0 + 3
		await until(copy.get_node("Guard/Agent").is_target_reached, limit, "from tick %d" % tick)
		copy.free()


func test_a_chase_round_a_cabin_on_a_turning_deck_bakes_nothing():
	solid(box(Vector2(3000, 3000)), Vector2.ZERO)
	var deck = solid(box(Vector2(400, 240)), Vector2.ZERO, Raft)
	solid(box(Vector2(30, 140)), Vector2.ZERO, StaticBody2D, deck)
	add(PursuitPlatform2D.new(), deck)
	var thief = add(Node2D.new(), deck, {position = Vector2(150, 0)})
	await start()
	var baked = map.get_statistics().tiles_baked
	var agent = walker(Vector2(-150, 0), {target = thief, idle_physics = true})
	await ticks(3)
	deck.drift = Vector2(60, 0)
	deck.spin = 0.4
	var widest = [0.0]
	var is_over = func():
		widest[0] = maxf(widest[0], absf(deck.to_local(place_of(agent)).y))
		return agent.is_target_reached()
	await until(is_over, 4)
	near(widest[0], 82.0, 5)
	agent.return_home()
	await seconds(4)
	near(deck.to_local(place_of(agent)), Vector2(-150, 0), 36)
	same(map.get_statistics().tiles_baked, baked)


func test_a_body_whose_shape_is_at_its_feet_passes_a_corridor():
	layer_of(["#######", "#.###.#", "#.....#", "#######"])
	await start()
	var agent = walker(cell(1, 1) - Vector2(0, 20), {turn_mode = PursuitAgent2D.NONE})
	agent.get_parent().get_node("Shape").position.y = 20
	agent.stop_distance = 2
	agent.target_position = cell(5, 1)
	await until(agent.is_target_reached, 1.5)
	near(place_of(agent), cell(5, 1) - Vector2(0, 20), 2.1)
