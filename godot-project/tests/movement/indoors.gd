extends "../support/chase.gd"
## Doors, lifts and bodies that collide. Bakes keep to a timetable, so nothing is ever paused.

const DOOR := preload("res://addons/prowl/scenes/door_3d.tscn")
const LIFT := preload("res://addons/prowl/scenes/lift_3d.tscn")


func start(properties = {}):
	ProwlServer.deterministic = true
	map = add(PursuitMap.new(), self, properties.merged({name = "Map"}))
	await until(map.is_ready)


## A pursuer whose body others run into.
func walker(place, properties = {}):
	var agent = pursuer(place, properties)
	agent.get_parent().collision_mask = 3
	for event in ["status_changed", "blocked", "target_reached"]:
		agent.set_meta(event, record(agent.get(event)))
	return agent


func ghost(place, properties = {}):
	return add(PursuitAgent.new(), add(Node3D.new(), actors, {position = place}), properties)


func slab(low, high, parent = self):
	return block(low, high, "StaticBody", parent)


## A wall along x with a gap for a door at each of these places.
func partition(gaps, width = 1.4, parent = self):
	var from = -20.0
	for x in gaps + [20 + width / 2]:
		slab(Vector3(from, 0, -0.1), Vector3(x - width / 2, 3, 0.1), parent)
		from = x + width / 2


func keyed(keys):
	var profile = PursuitProfile.new()
	profile.keys = keys
	return profile


## Two floors, 3 m apart, and a lift in a pit at their western end.
func tower():
	for y in [0, 3]:
		slab(Vector3(1.5, y - 0.2, -6), Vector3(14, y, 6))
	return add(LIFT.instantiate(), self, {name = "Lift"})


func all_arrive(agents, limit):
	var is_late = func(agent): return not agent.is_target_reached()
	var time = await until(func(): return not agents.any(is_late), limit, "everyone's arrival")
	var late = agents.filter(is_late)
	same(late.map(func(agent): return [place_of(agent), agent.get_status()]), [], "the late")
	return time
