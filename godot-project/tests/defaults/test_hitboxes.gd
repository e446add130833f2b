extends "../support/views.gd"
## The bodies that an agent's character carries are not part of the map.


func _hitbox(parent, kind):
	var shape = SphereShape3D.new() if is_3d else CircleShape2D.new()
	shape.radius = 0.3 * metre
	var hitbox = make(kind)
	if kind == "AnimatableBody":
		hitbox.sync_to_physics = false
	add(make("CollisionShape"), hitbox, {shape = shape})
	return add(hitbox, parent, {collision_layer = 4, collision_mask = 0, position = at(0, 1.0)})


func _bakes():
	return level.get_node("Map").get_statistics()["chunks_traced" if is_side else "tiles_baked"]


func _settled():
	await ticks(5)
	while level.get_node("Map").is_baking():
		OS.delay_usec(200)
		await ticks()
	await ticks(2)


func test_they_are_not_baked_whether_they_come_before_the_agent_or_after_it():
	new_level()
	var body = character(-6, "Walker")
	_hitbox(body, "StaticBody")
	await start()
	var agent = add(prowl("PursuitAgent"), body)
	await _settled()
	var before = _bakes()
	_hitbox(body, "AnimatableBody")
	agent.target_position = at(6)
	await until(agent.is_target_reached, 8, "arrival")
	same(_bakes(), before, "the count of bakes")


func test_one_is_not_baked_when_its_character_loses_its_agent():
	new_level()
	var agent = walker(0)
	_hitbox(agent.get_parent(), "StaticBody")
	await start()
	await _settled()
	var before = _bakes()
	agent.free()
	await _settled()
	same(_bakes(), before)
