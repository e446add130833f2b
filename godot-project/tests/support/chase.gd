extends "plane.gd"
## Maps and agents. Baking takes wall-clock time, so the agents are held still while it goes on.

const SPEED := 3.5

var map
var actors


func _enter_tree():
	actors = add(Node3D.new())


func flat(half_size = 20.0):
	return block(Vector3(-half_size, -1, -half_size), Vector3(half_size, 0, half_size))


func bake(properties = {}):
	map = add(PursuitMap.new(), self, properties.merged({name = "Map"}))
	await settle()


func settle():
	Twin.to_2d(actors).process_mode = PROCESS_MODE_DISABLED
	await ticks()
	while map.is_baking():
		OS.delay_usec(200)
		await ticks()
	Twin.to_2d(actors).process_mode = PROCESS_MODE_INHERIT


## The agent of a new character. Its metadata collects its signals.
func pursuer(place, properties = {}):
	var body = character(place.x, -place.z, actors)
	if not is_plane:
		actors.remove_child(body)
		add(body, actors, {position = place})
	body.collision_layer = 2
	body.disable_mode = CollisionObject3D.DISABLE_MODE_KEEP_ACTIVE
	var agent = add(PursuitAgent.new(), body, properties.merged({name = "Agent"}))
	for event in ["path_changed", "target_unreachable", "link_entered", "link_exited"]:
		agent.set_meta(event, record(agent.get(event)))
	return agent


func heard(agent, event = "path_changed"):
	return agent.get_meta(event)


func place_of(agent):
	return agent.get_parent().global_position


## Plays until the condition holds or `limit` seconds of the agents' time are up. Returns that time.
func play(condition, limit):
	var time := 0.0
	while time < limit and not condition.call():
		await ticks()
		time += get_physics_process_delta_time()
		if map.is_baking():
			await settle()
	return time


func arrives(agent, limit = 30.0):
	var time = await play(agent.is_target_reached, limit)
	check(
		agent.is_target_reached(),
		"it is at %s after %s" % [place_of(agent), heard(agent).slice(-9)]
	)
	return time


func terrain(center, size, properties):
	return add(PursuitTerrain.new(), self, properties.merged({position = center, size = size}))


## A height map of `size` metres with a height every `spacing`, from a function of x and z.
func hills(center, size, spacing, height_at, parent = self):
	var shape = HeightMapShape3D.new()
	shape.map_width = int(size.x / spacing) + 1
	shape.map_depth = int(size.y / spacing) + 1
	var heights = PackedFloat32Array()
	for z in shape.map_depth:
		for x in shape.map_width:
			heights.append(
				height_at.call(x * spacing - size.x / 2, z * spacing - size.y / 2) / spacing
			)
	shape.map_data = heights
	var body = solid("StaticBody", shape, center, parent)
	body.scale = Vector3.ONE * spacing
	return body
