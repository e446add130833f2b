extends "../movement/indoors.gd"
## Builds hordes in 3D and on a plane. `horde` is the real node, and places here are in metres.

var horde
var target
var arrived = []

var _probe


func _ready():
	_probe = CircleShape2D.new() if is_plane else SphereShape3D.new()
	_probe.radius = reach(0.2)


func variants():
	return ["", "plane"]


func real(value):
	return Twin.to_2d(value) if is_plane else value


func reach(metres):
	return metres * (Twin.METRE if is_plane else 1.0)


func muster(corner, side, goal, properties = {}):
	target = real(add(Node3D.new(), self, {name = "Target", position = goal}))
	horde = real(add(PursuitHorde.new(), self, properties.merged({name = "Horde"})))
	horde.targets = [target]
	arrived = []
	horde.members_arrived.connect(func(_target, ids): arrived.append_array(ids))
	var place = func(index): return real(corner + Vector3(index % side, 0, index / side) * 0.7)
	return horde.spawn_many(range(side * side).map(place))


func places():
	return Array(horde.get_positions()).map(Twin.to_3d)


## Takes each away as it arrives, until none is left.
func drain(limit):
	var take = func():
		while arrived:
			horde.despawn(arrived.pop_back())
		return horde.get_count() == 0
	await until(take, limit, "the last arrival")


## Judged by the engine's own colliders.
func none_is_in_a_wall():
	var query = ClassDB.instantiate("PhysicsShapeQueryParameters" + ("2D" if is_plane else "3D"))
	query.shape = _probe
	var space = (horde.get_world_2d() if is_plane else horde.get_world_3d()).direct_space_state
	for place in places():
		query.transform.origin = real(place + Vector3.UP)
		check(space.intersect_shape(query, 1).is_empty(), "%s is in a wall" % place)
