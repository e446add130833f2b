extends "../support/views.gd"
## Makes fliers, and asks the engine whether they touch the level.


func ball_of(radius):
	var shape = SphereShape3D.new() if is_3d else CircleShape2D.new()
	shape.radius = radius * metre
	return shape


## The agent of a new round character. Fliers are on a layer of their own.
func flier(place, radius = 0.25, properties = {}):
	var body = make("CharacterBody")
	add(make("CollisionShape"), body, {name = "Shape", shape = ball_of(radius)})
	var flight = {name = "Agent", locomotion = PursuitAgent.FLY, move_speed = 5 * metre}
	var agent = add(prowl("PursuitAgent"), body, properties.merged(flight))
	var title = "Flier%d" % level.get_child_count()
	add(body, level, {name = title, position = place, motion_mode = 1, collision_layer = 2})
	return agent


func is_touching(body):
	var query = ClassDB.instantiate("PhysicsShapeQueryParameters" + ("3D" if is_3d else "2D"))
	query.shape = body.get_node("Shape").shape
	query.transform = body.global_transform
	query.collision_mask = 1
	query.exclude = [body.get_rid()]
	var world = body.get_world_3d() if is_3d else body.get_world_2d()
	return not world.direct_space_state.intersect_shape(query, 1).is_empty()


## Waits until `is_over`, and checks on every tick that no flier touches a wall.
func _watch(agents, is_over, limit):
	var touched = {}
	var look = func():
		for body in agents.map(func(agent): return agent.get_parent()):
			if not touched.has(body.name) and is_touching(body):
				touched[body.name] = body.position
		return is_over.call()
	await until(look, limit, "a verdict for each flier")
	same(touched, {}, "the fliers that touched a wall")


func keep_flying(agents, time):
	var end = Engine.get_physics_frames() + time * Engine.physics_ticks_per_second
	await _watch(agents, func(): return Engine.get_physics_frames() >= end, time + 1)


## Lets the agents fly until each has arrived or given up, and returns their statuses.
func fly(agents, limit = 30.0):
	await keep_flying(agents, 0.03)
	var has_verdict = func(agent): return agent.get_status() >= PursuitAgent.ARRIVED
	await _watch(agents, func(): return agents.all(has_verdict), limit)
	return agents.map(func(agent): return agent.get_status())


## Walls round a place, which let nobody in.
func cage(middle, up):
	var walls = [
		block(middle - 2, middle - 1.7, up - 2, up + 2, 4),
		block(middle + 1.7, middle + 2, up - 2, up + 2, 4)
	]
	for side in [-1, 1]:
		var height = up + side * 1.85
		if variant != "above":
			walls.append(block(middle - 2, middle + 2, height - 0.15, height + 0.15, 4))
		if not is_side:
			walls.append(block(middle - 2, middle + 2, up - 2, up + 2, 0.3))
			walls[-1].position += across(side * 1.85)
	return walls
