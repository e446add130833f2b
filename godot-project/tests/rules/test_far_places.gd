# gdlint: disable=max-public-methods
extends "../support/stage.gd"
## Every class, with its body, target, goal or query at a finite place that is very far away.
##
## Nothing may panic or bake without end, a bystander has to go on walking, and all has to work
## again once it is back. Prowl and the engine may warn.

const Terrace := preload("../side_view/terrace.gd")
const DISTANCES := [1e7, -1e9, 1e13, -1e18, 1e20, -3e38, -1e7, 1e9, -1e13, 1e18, -1e20, 3e38]

var is_side:
	get:
		return "side" in variant
var map
var bystander
var legs_walked := 0


func variants():
	return ["3D", "2D", "2D side"]


## On the floor, so many metres along X. The side view has only one lane.
func spot(along, lane = 0.0):
	if is_3d:
		return Vector3(along, 0, lane)
	return Vector2(along, 0.0 if is_side else lane) * 32


## Each distance along each axis, and along the diagonal, where lengths overflow first.
func far_places():
	var axes = [Vector3.RIGHT, Vector3.UP, Vector3.BACK] if is_3d else [Vector2.RIGHT, Vector2.DOWN]
	var places = []
	for distance in DISTANCES:
		for axis in axes:
			places.append(axis * distance)
		places.append((Vector3.ONE if is_3d else Vector2.ONE) * distance)
	return places


func slab(kind, size, place, parent = self):
	var shape = BoxShape3D.new() if is_3d else RectangleShape2D.new()
	shape.size = size if is_3d else Vector2(size.x, size.y if is_side else size.z) * 32
	var body = solid(kind, shape, place, parent)
	if not is_3d and is_side:
		body.get_node("Shape").position.y = size.y * 16
	elif is_3d:
		body.get_node("Shape").position.y = -size.y / 2
	return body


## Characters pass through each other, and have their origins at their feet.
func figure(place, parent = self):
	var body = character(0, 0, parent)
	body.position = place
	body.collision_layer = 4
	body.collision_mask = 1
	if is_side:
		body.get_node("Shape").shape = RectangleShape2D.new()
		body.get_node("Shape").shape.size = Vector2(24, 48)
		body.get_node("Shape").position.y = -24
	elif not is_3d:
		body.motion_mode = CharacterBody2D.MOTION_MODE_FLOATING
	return body


func walker(place, properties = {}, parent = self):
	var agent = PlatformerAgent2D.new() if is_side else prowl("PursuitAgent")
	return add(agent, figure(place, parent), properties)


## From the side, a flanker needs an agent beside it.
func flanker_of(prey, place):
	var body = walker(place).get_parent() if is_side else figure(place)
	return add(prowl("FlankTactic"), body, {target = prey})


func ready_guard(place, parent = self):
	var view = "3d" if is_3d else "side" if is_side else "2d"
	var scene = load("res://addons/prowl/scenes/guard_%s.tscn" % view)
	# The engine gives a body the speed of another that it stands on, even that of a teleport.
	var settings = {position = place, collision_layer = 4, collision_mask = 1}
	return add(scene.instantiate(), parent, settings)


func build():
	allow_message("WARNING")
	# Godot Physics says these of any body that is so far out, or that deep in an endless shape.
	allow_message("Object went too far away")
	allow_message("must be normalized")
	ProwlServer.deterministic = true
	if is_3d or is_side:
		slab("StaticBody", Vector3(40, 1, 40), spot(0))
	else:
		slab("StaticBody", Vector3.ONE, spot(16, 16))
		slab("StaticBody", Vector3.ONE, spot(-16, -16))
	map = add(PlatformerMap2D.new() if is_side else prowl("PursuitMap"), self, {collision_mask = 1})
	add(SightAccelerator.new())
	var errand = {target_position = spot(-12, -12), stop_distance = metre / 4}
	bystander = walker(spot(-14, -12), errand)
	bystander.target_reached.connect(_turn_round)
	await until(map.is_ready)


func _turn_round():
	legs_walked += 1
	bystander.target_position = spot(-14 if legs_walked % 2 else -12, -12)


func work_done():
	return map.get_statistics().chunks_traced if is_side else map.get_tile_count()


## Calls `send` with each far place, and plays a few ticks after each.
func visit_far_places(send):
	var memory = Performance.get_custom_monitor("Prowl/memory_kib")
	var work = work_done()
	var walked = legs_walked
	for place in far_places():
		send.call(place)
		await ticks(size_for(8, 40))
		var growth = Performance.get_custom_monitor("Prowl/memory_kib") - memory
		check(growth < 20_000, "%s took %d KiB" % [place, growth])
		check(work_done() - work < 1000, "%s had %d tiles baked" % [place, work_done() - work])
	check(legs_walked - walked >= 2, "the bystander walked %d legs" % (legs_walked - walked))


func bring_back(body, place):
	body.position = place
	if "velocity" in body:
		body.velocity = spot(0)


func arrives(mover, place, what):
	mover.target_position = place
	var body = mover.get_parent()
	await until(func(): return body.position.distance_to(place) < 2 * metre, 8, what)


func test_movers_far_away():
	await build()
	var prey = figure(spot(8))
	prey.add_to_group("player")
	var flanker = flanker_of(prey, spot(0, 2))
	var movers = [walker(spot(0), {target = prey}), walker(spot(0, 4), {target_position = spot(9)})]
	var route = add(ProwlRoute.new())
	for along in [-4, 4]:
		add(prowl("ProwlWaypoint"), route, {position = spot(along, 6)})
	var guards = [ready_guard(spot(2, 6)), ready_guard(spot(4, 8))]
	guards[0].get_node("ProwlGuard").route = route
	add(AlertSquad.new(), self, {members = guards.map(func(it): return it.get_node("AlertSystem"))})
	await ticks(5)
	var bodies = guards + (movers + [flanker]).map(func(mover): return mover.get_parent())
	await visit_far_places(
		func(place):
			for body in bodies:
				body.position = place
			# One that starts out there, too.
			get_tree().create_timer(0.1, true, true).timeout.connect(ready_guard(place).queue_free)
			_report_to(guards[1], prey.position, prey)
	)
	for body in bodies:
		bring_back(body, spot(4, bodies.find(body)))
	for mover in movers + [flanker]:
		mover.target = null
		await arrives(mover, spot(1, mover.get_parent().get_index() % 5), mover.get_class())
	_report_to(guards[1], prey.position, prey)
	var has_come = func(): return guards[1].position.distance_to(prey.position) < 3 * metre
	await until(has_come, 8, "the guard")


func _report_to(body, place, target):
	body.get_node("AlertSystem").call("report" if is_3d else "report_2d", place, target)


## A body is measured once, so that must not depend on where it is then.
func test_a_body_that_starts_far_away_keeps_its_size():
	await build()
	for place in far_places():
		var agent = walker(place, {target_position = spot(2), stop_distance = metre / 4})
		var body = agent.get_parent()
		await ticks(3)
		bring_back(body, spot(1))
		await until(agent.is_target_reached, 2, "the arrival from %s" % place)
		near(body.position, spot(2), metre / 2, "the body from %s" % place)
		same(agent.get_setup_warnings(), PackedStringArray(), "the warnings from %s" % place)
		body.free()


func test_goals_far_away():
	await build()
	var prey = figure(spot(4))
	prey.add_to_group("player")
	var chaser = walker(spot(0), {target = prey, look_target = prey})
	var traveller = walker(spot(0, 2))
	var homing = walker(spot(0, 4))
	var flanker = flanker_of(prey, spot(0, -2))
	var route = add(ProwlRoute.new())
	var waypoint = add(prowl("ProwlWaypoint"), route, {position = spot(2, 6)})
	add(prowl("ProwlWaypoint"), route, {position = spot(-2, 6)})
	var hideout = add(prowl("ProwlHidingSpot"), self, {position = spot(3, 3)})
	var guards = [ready_guard(spot(0, 6)), ready_guard(spot(0, 8)), ready_guard(spot(0, 10))]
	guards[0].get_node("ProwlGuard").route = route
	guards[2].get_node("ProwlGuard").attack_range = 8 * metre
	await ticks(5)
	await visit_far_places(
		func(place):
			for node in [prey, waypoint, hideout]:
				node.position = place
			traveller.target_position = place
			homing.home_position = place
			homing.return_home()
			for body in guards.slice(1):
				_report_to(body, place, prey)
	)
	bring_back(prey, spot(-4))
	for mover in [chaser, flanker]:
		bring_back(mover.get_parent(), spot(0))
	await until(func(): return chaser.is_target_reached() and flanker.is_target_reached())
	bring_back(traveller.get_parent(), spot(0, 2))
	await arrives(traveller, spot(4, 2), "the traveller")


func test_horde_far_away():
	await build()
	if is_side:
		# A horde needs a map seen from above, which works beside the other.
		add(PursuitMap2D.new(), self, {collision_mask = 2})
	var prey = figure(spot(6))
	var hordes = []
	for index in 2:
		hordes.append(add(prowl("PursuitHorde"), self, {multimesh = MultiMesh.new()}))
	hordes[0].targets.append(prey)
	hordes[1].targets.append(figure(spot(-6)))
	var member = hordes[0].spawn(spot(0))
	await visit_far_places(
		func(place):
			prey.position = place
			hordes[1].position = place
			hordes[1].spawn_many([place, place, spot(0, 4)])
			for horde in hordes:
				horde.get_members_in(place, metre)
				horde.intersect_ray(place, spot(0))
				horde.intersect_ray(-place, place)
				horde.apply_blast(place, 2 * metre, 5 * metre)
	)
	bring_back(prey, spot(4))
	await until(func(): return member in hordes[0].get_members_in(spot(4), 2 * metre))


func test_senses_far_away():
	await build()
	var prey = figure(spot(0))
	prey.add_to_group("player")
	add(PerceptionTarget.new(), prey)
	var eyes = []
	var ears = []
	for index in 2:
		var settings = {fov_angle = 360.0, update_interval = 0.0, occlusion_mask = 2}
		eyes.append(add(prowl("FovDetector"), figure(spot(2 + index)), settings))
		add(prowl("FovDisplay"), eyes[-1])
		ears.append(add(prowl("HearingDetector"), eyes[-1], {occlusion_mask = 2}))
		add(AlertSystem.new(), eyes[-1].get_parent(), {detectors = [eyes[-1], ears[-1]]})
	var stray = figure(spot(1))
	stray.add_to_group("player")
	var bush = add(prowl("ConcealmentVolume"), self, {position = spot(10)})
	add(make("CollisionShape"), bush, {shape = ball(1)})
	var lamp = add(OmniLight3D.new() if is_3d else PointLight2D.new())
	var screen = slab("StaticBody", Vector3.ONE, spot(12))
	screen.collision_layer = 2
	var heard = record(ears[0].noise_heard)
	await until(func(): return prey in eyes[0].get_visible_targets())
	await visit_far_places(
		func(place):
			check(prey in eyes[0].get_visible_targets(), "the near eye is blind")
			for node in [eyes[1].get_parent(), stray, bush, lamp, screen]:
				node.position = place
			for eye in eyes:
				eye.can_see_point(place)
				eye.can_see_point(-place)
			ProwlServer.make_noise(stray, 10 * metre)
			ProwlServer.make_noise_at(prey, -place, 1e9)
			ProwlServer.make_noise(prey, 10 * metre)
	)
	check(heard.size() >= far_places().size(), "the near ear heard %d noises" % heard.size())
	bring_back(eyes[1].get_parent(), spot(3))
	heard = record(ears[1].noise_heard)
	await until(func(): return prey in eyes[1].get_visible_targets())
	ProwlServer.make_noise(prey, 10 * metre)
	await until(func(): return heard.size() > 0)


## A GridMap or a TileMapLayer with one solid cell.
func block_of_cells():
	if is_3d:
		var grid = GridMap.new()
		grid.mesh_library = MeshLibrary.new()
		grid.mesh_library.create_item(0)
		grid.mesh_library.set_item_shapes(0, [box(2, 2, 2), Transform3D()])
		grid.set_cell_item(Vector3i.ZERO, 0)
		return grid
	var layer = TileMapLayer.new()
	layer.tile_set = Terrace.tile_set(32)
	layer.set_cell(Vector2i.ZERO, 0, Vector2i.ZERO)
	return layer


## One of each thing that changes a map. Returns the nodes to move.
func furnish(parent):
	var door = load("res://addons/prowl/scenes/door_%s.tscn" % ("3d" if is_3d else "2d"))
	var car = slab("AnimatableBody", Vector3(3, 0.25, 3), spot(12, 8), parent)
	car.sync_to_physics = false
	var platform = add(prowl("PursuitPlatform"), car)
	for along in [12, 15]:
		platform.stops.append(add(make("Marker"), parent, {position = spot(along, 8)}))
	add(door.instantiate(), parent, {position = spot(9, -6)})
	add(prowl("PursuitLink"), parent, {position = spot(6, 4), end_position = spot(3)})
	add(prowl("PursuitObstacle"), parent, {position = spot(6, 10)})
	add(prowl("PursuitTerrain"), parent, {position = spot(4, -4)})
	slab("StaticBody", Vector3(2, 2, 2), spot(14, -4), parent)
	add(block_of_cells(), parent, {position = spot(-8, 8) if not is_side else spot(16)})
	if is_3d:
		add(PursuitLadder.new(), parent, {position = spot(14, -2)})
		var road = add(PursuitRoad.new(), parent, {curve = Curve3D.new()})
		road.curve.add_point(spot(-8, 12))
		road.curve.add_point(spot(8, 12))
	else:
		add(PlatformerLadder2D.new(), parent, {position = spot(14, -2)})
	return parent.get_children()


func test_fittings_far_away():
	await build()
	var whole = furnish(add(make("Node")))
	var places = whole.map(func(node): return node.position)
	# These keep one end in the level.
	var stretched = furnish(add(make("Node")))
	var link = stretched.filter(func(node): return "end_position" in node)[0]
	var agent = walker(spot(0), {target_position = spot(8)})
	await until(func(): return not map.is_baking())
	await visit_far_places(
		func(place):
			for node in whole + [stretched[1]]:
				node.position = place
			link.end_position = place
	)
	for index in whole.size():
		whole[index].position = places[index]
	link.end_position = spot(3)
	await arrives(agent, spot(-3), "the agent")
	await until(func(): return not map.is_baking())
	if not is_side:
		check(not map.is_line_walkable(spot(6, 8), spot(6, 12)), "the obstacle is not back")


func test_map_and_queries_far_away():
	await build()
	var path = map.find_path(spot(-5), spot(5)).points
	await visit_far_places(
		func(place):
			map.position = place
			_ask_about(place, spot(0))
			_ask_about(spot(0), place)
			_ask_about(place, -place)
			map.invalidate(AABB(place, Vector3.ONE) if is_3d else Rect2(place, Vector2.ONE))
			same(map.find_path(spot(-5), spot(5)).points, path, "a path in the level")
	)


func _ask_about(from, to):
	map.find_path(from, to)
	map.get_closest_point(from)
	map.get_random_point(from, 5 * metre)
	map.get_random_point(from, 3e38)
	if not is_side:
		map.get_terrain_at(from)
		map.is_line_walkable(from, to)
		map.get_reachable_points(from, 5 * metre, metre)
		map.find_cover(from, to, 5 * metre)
		map.find_firing_position(from, to, metre, 5 * metre)
		map.find_flee_position(from, [to], 5 * metre)


func test_endless_ground_far_away():
	await build()
	var plane = WorldBoundaryShape3D.new() if is_3d else WorldBoundaryShape2D.new()
	solid("StaticBody", plane, spot(0, 20) if variant == "2D" else spot(0))
	if not is_side:
		map.bubble_radius = 16 * metre
	var stray = walker(spot(0), {target_position = spot(4)})
	var traveller = walker(spot(0, 2))
	await ticks(5)
	await until(func(): return not map.is_baking())
	await visit_far_places(
		func(place):
			stray.get_parent().position = place
			traveller.target_position = place
	)
	bring_back(stray.get_parent(), spot(0))
	await arrives(stray, spot(4), "the stray")


func test_climbers_far_away():
	await build()
	var body = figure(spot(0))
	var ledges = add(prowl("LedgeDetector"), body, {monitoring = true, collision_mask = 2})
	var vine = add(VineClimber.new(), body, {collision_mask = 2}) if is_3d else null
	var home = Vector3(0, 0.3, -1) if is_3d else Vector2(46, -26)
	var crate = solid("StaticBody", box(3, 1, 3) if is_3d else box(3, 3, 0), home)
	crate.collision_layer = 2
	crate.add_to_group("climbable")
	await until(func(): return ledges.find_ledge() != null, 1, "a ledge")
	await visit_far_places(
		func(place):
			ledges.find_ledge()
			if is_3d:
				ledges.shimmy(1.0, 0.016)
				vine.climb(Vector2.ONE, 0.016)
			body.position = place
			crate.position = place + home
	)
	bring_back(body, spot(0))
	crate.position = home
	await until(func(): return ledges.find_ledge() != null, 1, "the ledge again")
	check(not vine or vine.is_on_vine(), "the vine is lost")
