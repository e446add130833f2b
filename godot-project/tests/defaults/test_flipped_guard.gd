extends "../support/views.gd"
## A ready guard that is seen from above, and is mirrored instead of turned.


func variants():
	return ["above"]


func test_its_meter_stays_upright_whichever_way_it_walks():
	new_level()
	var body = guard(0, {route = [at(-4), at(0)]})
	part(body, "PursuitAgent").turn_mode = PursuitAgent2D.FLIP_X
	await start()
	for facing in [-1, 1, -1]:
		await until(func(): return body.global_transform.x.x * facing > 0.9, 5, "the flip")
		await ticks(2)
		var overhead = body.get_node("Overhead").global_transform
		near(overhead.x, Vector2.RIGHT, 0.001)
		near(overhead.y, Vector2.DOWN, 0.001)


func test_its_meter_is_upright_after_it_has_grown_from_nothing():
	new_level()
	var body = guard(0)
	await start()
	body.process_mode = Node.PROCESS_MODE_DISABLED
	body.transform = Transform2D(Vector2.ZERO, Vector2.ZERO, body.position)
	await ticks(2)
	body.transform = Transform2D(1.0, body.position)
	await ticks(2)
	near(body.get_node("Overhead").global_transform.x, Vector2.RIGHT, 0.001)
