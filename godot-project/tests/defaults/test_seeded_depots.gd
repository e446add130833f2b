extends "../support/case.gd"
## Bodies of three sizes among props and instanced rooms, with nothing set but speeds.

const Depot := preload("../support/levels/depot.gd")
const Plan := preload("../support/levels/depot_plan.gd")
const Terrace := preload("../side_view/terrace.gd")
const HOME := 4

var depot: Depot
var plan: Plan


func variants():
	var is_second_run = is_jolt() or is_threaded()
	# The second physics engine is for 3D alone.
	return ["3D"] if is_second_run else ["3D", "8 px", "16 px", "32 px", "64 px"]


func _enter_tree():
	ProwlServer.deterministic = true


func _seeds():
	var first = 2 * variants().find(variant)
	return seeds_for([first, first + 1], 100)


func _build(level_seed):
	if depot:
		depot.root.free()
	depot = Depot.new(level_seed, null if variant == "3D" else Terrace.tile_set(variant.to_int()))
	plan = depot.plan
	add_child(depot.root)


func _baked():
	while not depot.map.is_ready() or depot.map.is_baking():
		OS.delay_usec(200)
		await ticks()


func _place_of(body):
	return depot.to_plan(body.global_position)


## The numbers in a text, as a place of the plan and then lengths in tiles.
func _figures_in(text):
	var found = RegEx.create_from_string("-?[0-9.]*[0-9]").search_all(text)
	var numbers = found.map(func(one): return one.get_string().to_float())
	var count = 3 if depot.is_3d else 2
	var place = Vector2(numbers[0], numbers[1])
	if depot.is_3d:
		place = Vector3(numbers[0], numbers[1], numbers[2])
	return [depot.to_plan(place)] + numbers.slice(count).map(func(one): return one / depot.tile)


## A prop that has been pushed onto a goal keeps a body further off.
func _is_at(body, goal, radius, reach = 1.0):
	var props = plan.props.map(func(prop): return _place_of(depot.root.get_node(prop.name)))
	var is_taken = props.any(func(place): return place.distance_to(goal) < 1.25 * radius + 0.8)
	return _place_of(body).distance_to(goal) < (reach + radius + 1.0 if is_taken else reach)


## Whether the cause that an agent gives holds in the plan.
func _is_true(sentence, body, radius, goal):
	var place = _place_of(body)
	var bare = plan.flood(place, radius - Plan.SLACK, false)
	var cause = sentence.get_slice("): ", 1)
	var named = RegEx.create_from_string("Depot/(Prop[0-9]+)").search(sentence)
	if named and sentence.begins_with("It is blocked by"):
		return _place_of(depot.root.get_node(named.get_string(1))).distance_to(place) < radius + 1.2
	if named and cause.ends_with("is in the way."):
		var prop = depot.root.get_node(named.get_string(1))
		# A prop closes a way only together with a wall or another prop.
		var others = plan.props.filter(func(one): return one.place.distance_to(_place_of(prop)) < 4)
		var is_pinching = plan.room_at(_place_of(prop)) < 2 * radius + 1 or others.size() > 1
		return prop.freeze and is_pinching and plan.reaches(bare, goal)
	if cause.begins_with("the gap at"):
		var figures = _figures_in(cause)
		var is_as_wide = absf(figures[1] - roundf(figures[1])) < 0.15 and figures[1] < 2 * radius
		var is_there = plan.room_at(figures[0]) < figures[1] / 2 + 0.3
		return is_as_wide and is_there and absf(figures[2] - 2 * radius) < 0.15
	if cause.begins_with("no way leads further than"):
		var is_walled_in = not plan.reaches(plan.flood(place, radius + Plan.SLACK, false), goal)
		return is_walled_in and plan.reaches(bare, _figures_in(cause)[0], 0.5)
	return false


func test_each_body_reaches_what_a_flood_for_its_size_does():
	var verdicts = {}
	for level_seed in _seeds():
		for radius in Plan.RADII:
			_build(level_seed)
			var agent = depot.walker(HOME, radius)
			var body = agent.get_parent()
			await seconds(1)
			await _baked()
			var surely = plan.flood(plan.rooms[HOME].middle, radius + Plan.SLACK)
			var possibly = plan.flood(plan.rooms[HOME].middle, radius - Plan.SLACK)
			for room in [0, 1, 2, 5, 8, 7, 6, 3, HOME]:
				var goal = plan.rooms[room].middle
				agent.target_position = depot.to_world(goal)
				await ticks(2)
				var what = "seed %d, radius %s, room %d" % [level_seed, radius, room]
				await until(func(): return agent.get_status() >= PursuitAgent.ARRIVED, 60, what)
				var has_arrived = agent.get_status() == PursuitAgent.ARRIVED
				var said = agent.explain()
				what += " from %s: %s" % [_place_of(body), said]
				verdicts[has_arrived] = true
				if has_arrived:
					check(plan.reaches(possibly, goal) and _is_at(body, goal, radius), what)
				else:
					check(not plan.reaches(surely, goal), what)
					check(_is_true(said, body, radius, goal), "untrue, " + what)
	same(verdicts.size(), 2, "the kinds of verdict")


func test_ready_guards_walk_their_routes_and_reach_a_noise():
	for level_seed in _seeds():
		await _walk_routes_and_reach_a_noise(level_seed)


## This depot has two loose crates in the largest guard's only doorway. They fall differently
## each time.
func test_a_large_guard_works_two_crates_out_of_a_doorway():
	for attempt in size_for(3, 20):
		await _walk_routes_and_reach_a_noise(94)


func _walk_routes_and_reach_a_noise(level_seed):
	_build(level_seed)
	var noise = plan.rooms[HOME].middle
	var rounds = []
	for index in Plan.RADII.size():
		var room = [1, 5, 7][(index + level_seed) % 3]
		var body = depot.guard(room, Plan.RADII[index])
		var round = {body = body, room = room, radius = Plan.RADII[index], visited = {}}
		round.flood = plan.flood(plan.rooms[room].middle, round.radius + Plan.SLACK)
		body.get_node("ProwlGuard").waypoint_reached.connect(_note_visit.bind(round))
		rounds.append(round)
	await ticks(3)
	await _baked()
	var has_walked = func(round): return round.visited.size() >= _open_waypoints(round).size()
	for tick in 40 * 60:
		if not rounds.all(has_walked):
			await ticks()
	var late = rounds.filter(func(round): return not has_walked.call(round))
	same(late.map(_account_of), [], "seed %d: those who have not walked their routes" % level_seed)
	ProwlServer.make_noise_at(depot.root, depot.to_world(noise), 2000 * depot.tile)
	var waiting = rounds.filter(func(round): return plan.reaches(round.flood, noise))
	# A guard stops 32 px from a noise, and those who come first stand in the way of the others.
	var reach = 4.0 if depot.is_3d else maxf(4.0, 36 / depot.tile)
	for tick in 60 * 60:
		waiting = waiting.filter(
			func(round): return _place_of(round.body).distance_to(noise) > reach
		)
		if not waiting:
			break
		await ticks()
	same(waiting.map(_account_of), [], "seed %d: those who have not reached the noise" % level_seed)


func _account_of(round):
	var said = round.body.get_node("ProwlGuard").explain()
	return [round.radius, _place_of(round.body), round.visited.keys(), said]


func _open_waypoints(round):
	var places = Plan.WAYPOINTS.map(func(point): return plan.rooms[round.room].middle + point)
	return places.filter(func(place): return plan.reaches(round.flood, place))


func _note_visit(waypoint, round):
	for place in _open_waypoints(round):
		var is_it = _place_of(waypoint).distance_to(place) < 0.01
		if is_it and _is_at(round.body, place, round.radius, 1.5 * round.radius):
			round.visited[place] = true
