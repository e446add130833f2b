extends "../support/chase.gd"
## A course is a row of obstacles at any angle. In half the courses, one cannot be passed.

const WIDTH := 12.0

var rng := RandomNumberGenerator.new()
var level: Node3D
## Where the course has got to, and the points that the shortest way passes, in its own space.
var front: Vector3
var waypoints: Array


func _slab(length, low_z = -WIDTH / 2, high_z = WIDTH / 2, rise = 0.0):
	block(
		Vector3(front.x, front.y - 2, low_z),
		Vector3(front.x + length, front.y + rise, high_z),
		"StaticBody",
		level
	)


func _yard():
	_slab(4)
	front.x += 4


func _door(lane, passable):
	var half = 0.65 if passable else 0.3
	_slab(0.4)
	_slab(0.4, -WIDTH / 2, lane - half, 3)
	_slab(0.4, lane + half, WIDTH / 2, 3)
	front.x += 0.4


func _stairs(lane, passable):
	var riser = 0.3 if passable else 0.55
	var tread = rng.randf_range(0.35, 0.6)
	for step in rng.randi_range(3, 7):
		front.y += riser
		_slab(tread, lane - 1, lane + 1)
		front.x += tread


func _ramp(lane, passable):
	var run = rng.randf_range(2, 4)
	var rise = run * tan(deg_to_rad(44 if passable else 58))
	var shape = ConvexPolygonShape3D.new()
	var corners = []
	for z in [lane - 1.25, lane + 1.25]:
		corners.append_array([Vector3(0, 0, z), Vector3(run, 0, z), Vector3(run, rise, z)])
	shape.points = corners
	solid("StaticBody", shape, front, level)
	front += Vector3(run, rise, 0)


func _bridge(lane, passable):
	var span = rng.randf_range(4, 9)
	_slab(span if passable else span - 1.5, lane - 1, lane + 1)
	front.x += span


func _hill(_lane, passable):
	var peak = rng.randf_range(1, 2.5) if passable else 12.0
	var height_at = func(x, z): return peak * pow(cos(x * PI / 16), 2) * (1 + 0.15 * sin(z))
	hills(front + Vector3(8, 0, 0), Vector2(16, WIDTH), 1.0, height_at, level)
	front.x += 16


## Returns whether the end can be reached.
func _build():
	level = add(
		Node3D.new(), self, {position = Vector3(rng.randf(), rng.randf(), rng.randf()) * 16}
	)
	level.rotation.y = rng.randf() * TAU
	front = Vector3.ZERO
	waypoints = [Vector3(2, 0, 0)]
	var broken = rng.randi() % 8
	_yard()
	for index in 4:
		var build = [_door, _stairs, _ramp, _bridge, _hill][rng.randi() % 5]
		var lane = Vector3(0, 0, rng.randf_range(-4, 4))
		var before = front
		build.call(lane.z, index != broken)
		waypoints.append_array([] if build == _hill else [before + lane, front + lane])
		_yard()
	waypoints.append(front - Vector3(2, 0, 0))
	return broken >= 4


func test_courses():
	var tally = {reachable = 0, unreachable = 0, slowest = 0.0}
	for seed_value in seeds_for(6 if is_threaded() else 30, 200):
		rng.seed = seed_value
		var is_reachable = _build()
		await bake()
		var shortest = -1.0 / SPEED
		for index in waypoints.size() - 1:
			shortest += waypoints[index].distance_to(waypoints[index + 1]) / SPEED
		var agent = pursuer(
			level.to_global(waypoints[0]), {target_position = level.to_global(waypoints[-1])}
		)
		var refusals = heard(agent, "target_unreachable")
		var time = await play(
			func(): return agent.is_target_reached() or refusals.size() > 0, 2 * shortest
		)
		var outcome = [agent.is_target_reached(), refusals.size() == 1]
		same(
			outcome,
			[is_reachable, not is_reachable],
			(
				"seed %d at %s of %s"
				% [seed_value, level.to_local(agent.get_current_path().points[-1]), waypoints]
			)
		)
		tally["reachable" if is_reachable else "unreachable"] += 1
		tally.slowest = maxf(tally.slowest, time / shortest)
		for node in [agent.get_parent(), map, level]:
			node.free()
	print(tally)
