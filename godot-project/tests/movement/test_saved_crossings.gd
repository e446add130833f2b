extends "indoors.gd"
## A save at any tick of a door, a lift or a link loads into a fresh level and carries on.


func _level():
	var level = add(Node3D.new())
	for y in [0, 3]:
		slab(Vector3(1.5, y - 0.2, -3), Vector3(9, y, 3), level)
	slab(Vector3(12, 2.8, -3), Vector3(17, 3, 3), level)
	for z in [-3, 0.7]:
		slab(Vector3(4.9, 0, z), Vector3(5.1, 2.8, z + 2.3), level)
	var door = {name = "Door", position = Vector3(5, 0, 0), rotation = Vector3.UP * PI / 2}
	add(DOOR.instantiate(), level, door)
	add(LIFT.instantiate(), level, {name = "Lift"})
	var ends = {name = "Link", start_position = Vector3(8, 3, 0), end_position = Vector3(13, 3, 0)}
	add(PursuitLink.new(), level, ends)
	var body = character(8, 0, level)
	body.name = "Guard"
	add(PursuitAgent.new(), body, {name = "Agent"})
	add(PursuitMap.new(), level)
	return level


func test_at_any_tick():
	ProwlServer.deterministic = true
	var moving = ["Guard", "Lift/Car", "Door/Leaf"]
	var level = _level()
	var agent = level.get_node("Guard/Agent")
	agent.target_position = Vector3(16, 3, 0)
	var saves = []
	var note = func():
		var places = moving.map(func(path): return level.get_node(path).transform)
		saves.append([ProwlServer.save_state(level), places])
		return agent.is_target_reached()
	await until(note, 15)
	level.free()
	for tick in range(0, saves.size(), size_for(13, 1)):
		var copy = _level()
		for index in moving.size():
			copy.get_node(moving[index]).transform = saves[tick][1][index]
		same(ProwlServer.load_state(copy, saves[tick][0]), OK)
		agent = copy.get_node("Guard/Agent")
		await until(
			agent.is_target_reached, (saves.size() - tick) / 60.0 + 3, "from tick %d" % tick
		)
		await seconds(1.1 if tick % 5 == 0 else 0.0)
		check(
			tick % 5 or not copy.get_node("Door").open, "the door is left open from tick %d" % tick
		)
		copy.free()
