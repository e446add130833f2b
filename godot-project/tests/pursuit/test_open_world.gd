extends "../support/chase.gd"


func _road(points):
	var road = PursuitRoad.new()
	road.curve = Curve3D.new()
	for point in points:
		road.curve.add_point(point)
	add(road)


## Sends an agent to a goal and home again. Returns the metres walked to the goal.
func _there_and_home(start, goal, limit):
	var agent = pursuer(start, {target_position = goal, move_speed = 10.0})
	await bake({bubble_radius = 48.0})
	var there = await arrives(agent, limit / 10.0)
	agent.return_home()
	await arrives(agent, limit / 10.0)
	same(heard(agent, "target_unreachable"), [])
	return there * 10


## It runs from x = -600 to 600, with a bridge at x = 250.
func _crevasse():
	block(Vector3(-600, -30, 4), Vector3(600, 0, 150))
	block(Vector3(-600, -30, -150), Vector3(600, 0, -4))
	block(Vector3(248, -1, -5), Vector3(252, 0, 5))


## 200 m deep, and open only to the south.
func _gully():
	flat(300)
	block(Vector3(-24, 0, -20), Vector3(-20, 9, 180))
	block(Vector3(20, 0, -20), Vector3(24, 9, 180))
	block(Vector3(-24, 0, -24), Vector3(24, 9, -20))


func test_two_kilometres_in_a_bubble():
	var length = size_for(500, 2000)
	var height_at = func(x, z): return 5 * sin(x / 23.0) * cos(z / 31.0) + sin(x / 7.0 + z / 5.0)
	hills(Vector3.ZERO, Vector2(length + 40, 200), 2.0, height_at)
	var rng = RandomNumberGenerator.new()
	rng.seed = 2
	for index in length * 2:
		var place = Vector2(rng.randf_range(-0.49, 0.49) * length, rng.randf_range(-60, 60))
		var size = box(rng.randf_range(1, 4), rng.randf_range(1, 4), 4)
		var rock = Vector3(place.x, height_at.call(place.x, place.y), place.y)
		solid("StaticBody", size, rock).rotation.y = index
	var ends = [-length / 2, length / 2].map(
		func(x): return Vector3(x, height_at.call(x, 0) + 0.2, 0)
	)
	var agent = pursuer(ends[0], {target_position = ends[1]})
	var counts = [0]
	await bake({bubble_radius = 48.0})
	map.tiles_changed.connect(func(_aabb): counts.append(map.get_tile_count()))
	var time = await arrives(agent, length / SPEED * 1.25)
	var statistics = map.get_statistics()
	print(statistics, {seconds = time, most_tiles = counts.max(), searches = heard(agent).size()})
	check(counts.max() <= 60 and statistics.dropped_tiles > length / 4, counts.max())
	check(statistics.largest_dropped_bytes <= 1024)
	same([heard(agent).count(PursuitAgent.STUCK), heard(agent, "target_unreachable")], [0, []])


func test_a_crevasse_by_road():
	_crevasse()
	_road([Vector3(-100, 0, 40), Vector3(250, 0, 40)])
	_road([Vector3(250, 0, 41), Vector3(250, 0, -40), Vector3(-100, 0, -40)])
	check(await _there_and_home(Vector3(0, 0, 60), Vector3(0, 0, -60), 1000) < 700)


func test_a_crevasse_without_roads():
	_crevasse()
	await _there_and_home(Vector3(0, 0, 60), Vector3(0, 0, -60), 2000)


func test_a_gully_by_a_blocked_road():
	_gully()
	_road([Vector3(0, 0, 0), Vector3(0, 0, 200), Vector3(60, 0, 200), Vector3(60, 0, -100)])
	block(Vector3(40, 0, 90), Vector3(90, 5, 92))
	check(await _there_and_home(Vector3.ZERO, Vector3(30, 0, -100), 1000) < 700)


func test_a_gully_without_roads():
	_gully()
	await _there_and_home(Vector3.ZERO, Vector3(0, 0, -100), 1200)


func test_it_gives_up_only_after_the_exploring_distance():
	block(Vector3(-2000, -1, 4), Vector3(2000, 0, 50))
	block(Vector3(-2000, -1, -50), Vector3(2000, 0, -4))
	var settings = {target_position = at(0, 30), move_speed = 10.0, max_explore_distance = 200.0}
	var agent = pursuer(at(0, -20), settings)
	await bake({bubble_radius = 32.0})
	var time = await play(func(): return heard(agent, "target_unreachable").size() > 0, 60)
	near(time * 10, 240.0, 40.0)
	await play(func(): return false, 40)
	near(place_of(agent), at(0, -4.5), 1.0)
	same(heard(agent, "target_unreachable").size(), 1)
