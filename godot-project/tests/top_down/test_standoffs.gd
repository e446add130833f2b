extends "../support/case.gd"
## Two crowds whose starts and goals mirror each other, so that avoidance alone favours neither.


func _enter_tree():
	ProwlServer.deterministic = true


func _wall(level, center, size):
	var shape = RectangleShape2D.new()
	shape.size = size * 32
	var body = add(StaticBody2D.new(), level, {position = center * 32})
	add(CollisionShape2D.new(), body, {shape = shape})


func _agent(level, start, goal):
	var shape = CircleShape2D.new()
	shape.radius = 13
	var properties = {position = start * 32, motion_mode = CharacterBody2D.MOTION_MODE_FLOATING}
	var body = add(CharacterBody2D.new(), level, properties)
	add(CollisionShape2D.new(), body, {shape = shape})
	return add(PursuitAgent2D.new(), body, {idle_physics = true, target_position = goal * 32})


func _has_arrived(agent):
	return agent.get_status() == PursuitAgent2D.ARRIVED


func test_mirrored_crowds_take_turns_in_a_doorway():
	for width in [1.1, 1.2, 1.3, 1.4, 1.5]:
		var level = add(Node2D.new())
		var agents = []
		add(PursuitMap2D.new(), level, {agent_radius = 14})
		for side in [-1, 1]:
			_wall(level, Vector2(side * 20, 0), Vector2(1, 40))
			_wall(level, Vector2(0, side * 20), Vector2(40, 1))
			_wall(level, Vector2(0, side * (10 + width / 2)), Vector2(1, 20))
		for index in 12:
			var side = -1 if index % 2 else 1
			var start = Vector2(-side * (4 + index / 4 * 1.5), (index % 4 - 1.5) * 1.5)
			var goal = Vector2(side * (12 - index / 4 * 2), (index % 4 - 1.5) * 2)
			agents.append(_agent(level, start, goal))
		await until(func(): return agents.all(_has_arrived), 30, "a doorway of %s m" % width)
		level.free()
