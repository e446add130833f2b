extends "../support/chase.gd"
## A body that is placed on smooth ground has to do what one does that the engine slides in
## every tick.

const Plan := preload("../support/levels/plan.gd")
const Builder := preload("../support/levels/builder.gd")
## Metres by which a body may be off the ground, or inside something.
const SLACK := 0.03

## A walker's capsule less the slack. Physics on its own thread needs a tick to learn of a shape.
var _core := CapsuleShape3D.new()


func _init():
	_core.radius = 0.4 - SLACK
	_core.height = 1.8 - 2 * SLACK


func variants():
	return ["3D"]


func _is_inside_something(body):
	var query = PhysicsShapeQueryParameters3D.new()
	query.shape = _core
	query.transform = body.get_node("Shape").global_transform
	query.exclude = [body.get_rid()]
	return not body.get_world_3d().direct_space_state.intersect_shape(query, 1).is_empty()


## Walks a new body to a goal, and counts its ticks by what was true in them.
func _walk(from, to, always_slide):
	var agent = pursuer(from + Vector3.UP * 0.3, {always_slide = always_slide, idle_physics = true})
	var body = agent.get_parent()
	await until(body.is_on_floor)
	await settle()
	agent.target_position = to
	var counts = {ticks = 0, speeds = 0.0, inside = 0, off_floor = 0, hovering = 0, wrong_velocity = 0}
	while not agent.is_target_reached() and counts.ticks < 3600:
		if map.is_baking():
			await settle()
		var before = body.position
		await ticks()
		var stride = (body.position - before) * Vector3(60, 0, 60)
		counts.ticks += 1
		counts.speeds += stride.length()
		counts.inside += int(_is_inside_something(body))
		counts.off_floor += int(not body.is_on_floor())
		counts.hovering += int(not body.test_move(body.global_transform, Vector3.DOWN * SLACK))
		counts.wrong_velocity += int(stride.distance_to(body.velocity * Vector3(1, 0, 1)) > 0.5)
	check(agent.is_target_reached(), "it is at %s, not %s" % [body.position, to])
	body.free()
	return counts


func _compare(from, to, what):
	var slid = await _walk(from, to, true)
	var placed = await _walk(from, to, false)
	var account = "%s: placed %s, slid %s" % [what, placed, slid]
	# The two may be given different paths, so their mean speeds are compared and not their times.
	near(placed.speeds / placed.ticks, slid.speeds / slid.ticks, 0.02 * SPEED, account)
	for count in ["inside", "off_floor"]:
		check(placed[count] <= slid[count], account)
	for count in ["hovering", "wrong_velocity"]:
		check(placed[count] <= slid[count] + 0.02 * slid.ticks, account)


func test_it_walks_the_generated_levels_as_a_slid_body_does():
	for level_seed in seeds_for(5, 50):
		var plan = Plan.new(level_seed)
		var level = add(Builder.new(plan, Builder.WAYS[level_seed % Builder.WAYS.size()]))
		level.cart.process_mode = PROCESS_MODE_DISABLED
		await bake()
		await _compare(plan.start, plan.noise, "seed %d" % level_seed)
		level.free()
		map.free()


func test_it_walks_over_hills_as_a_slid_body_does():
	var height_at = func(x, z): return 1.5 * sin(x / 4) * cos(z / 5)
	hills(Vector3.ZERO, Vector2(48, 48), 2.0, height_at)
	await bake()
	for end in [Vector2(20, 3), Vector2(15, -17)]:
		var on_hill = func(at): return Vector3(at.x, height_at.call(at.x, at.y), at.y)
		await _compare(on_hill.call(-end), on_hill.call(end), str(end))


## A walker that is well on its way along X, and is being placed.
func _under_way():
	await bake()
	var agent = pursuer(Vector3(-15, 0, 0), {target_position = Vector3(15, 0, 0)})
	await seconds(1)
	return agent.get_parent()


func test_it_does_not_enter_a_body_that_the_map_knows_nothing_of():
	flat()
	var body = await _under_way()
	body.collision_mask |= 1 << 9
	map.collision_mask = 1
	var screen = solid("StaticBody", box(0.05, 40, 4), body.position + Vector3(1, 2, 0))
	screen.collision_layer = 1 << 9
	for tick in 60:
		await ticks()
		check(body.position.x < screen.position.x - 0.4, body.position)


func test_it_falls_when_its_floor_is_switched_off():
	var trapdoor = flat()
	var body = await _under_way()
	trapdoor.get_node("Shape").disabled = true
	await ticks(10)
	check(not body.is_on_floor() and body.velocity.y < 0, body.velocity)


func test_it_is_carried_once_its_floor_is_a_conveyor():
	var belt = flat()
	var body = await _under_way()
	belt.constant_linear_velocity = Vector3(2, 0, 0)
	await ticks(10)
	var before = body.position.x
	await seconds(1)
	near(body.position.x - before, SPEED + 2, 0.2)


func test_areas_and_rays_find_it():
	flat()
	var body = await _under_way()
	var area = solid("Area", box(1, 1, 1), body.position + Vector3(2, 0.5, 0))
	area.collision_mask = body.collision_layer
	var entries = record(area.body_entered)
	var exits = record(area.body_exited)
	await seconds(1.5)
	same([entries, exits], [[body], [body]])
	var ray = PhysicsRayQueryParameters3D.create(body.position + Vector3.UP * 5, body.position)
	same(body.get_world_3d().direct_space_state.intersect_ray(ray).get("collider"), body)


func test_it_falls_through_a_floor_that_it_has_an_exception_with():
	var trapdoor = flat()
	var body = await _under_way()
	body.add_collision_exception_with(trapdoor)
	await ticks(62)
	check(not body.is_on_floor() and body.velocity.y < 0, body.velocity)


func test_it_keeps_to_a_locked_axis():
	flat()
	await bake()
	var agent = pursuer(Vector3(-15, 0, 0), {target_position = Vector3(15, 0, 10)})
	var body = agent.get_parent()
	body.axis_lock_linear_z = true
	await seconds(2)
	check(body.position.x > -12, body.position)
	near(body.position.z, 0, 0.01)
