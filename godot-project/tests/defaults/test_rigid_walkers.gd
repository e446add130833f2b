extends "../support/views.gd"
## Agents whose parent is a rigid body.


func variants():
	return ["3D", "above"]


func _rigid_walker(properties):
	var shape = SphereShape3D.new() if is_3d else CircleShape2D.new()
	shape.radius = 0.35 * metre
	var body = add(make("RigidBody"), level, properties.merged({position = at(0, 0.35)}))
	body.gravity_scale = 1.0 if is_3d else 0.0
	add(make("CollisionShape"), body, {shape = shape})
	return add(prowl("PursuitAgent"), body)


func test_one_whose_rotation_is_locked_turns_to_where_it_walks():
	var locks = [{lock_rotation = true}]
	if is_3d:
		locks.append(
			{axis_lock_angular_x = true, axis_lock_angular_y = true, axis_lock_angular_z = true}
		)
	for lock in locks:
		new_level()
		var agent = _rigid_walker(lock)
		var body = agent.get_parent()
		var facing = func(): return -body.basis.z if is_3d else body.transform.x
		agent.max_turn_speed = 90
		await start()
		agent.target_position = at(-12)
		await ticks(10)
		var before = facing.call()
		await seconds(0.5)
		near(absf(rad_to_deg(before.angle_to(facing.call()))), 45, 2, "its turn in half a second")
		await until(func(): return along(body) < -6, 5, "half the way")
		near(facing.call().x, -1.0, 0.02, "its facing")


func test_a_custom_integrator_gets_a_warning_while_the_agent_moves_the_body():
	new_level()
	var agent = _rigid_walker({custom_integrator = true})
	allow_message("custom_integrator")
	await start()
	contains(agent.get_setup_warnings(), "custom_integrator")
	agent.move_parent = false
	same(agent.get_setup_warnings(), PackedStringArray())
