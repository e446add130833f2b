extends "../support/views.gd"
## A ready guard without a route gets back to its post.


func _guard_at_post():
	new_level()
	var body = guard(0)
	await start()
	await seconds(4)
	return body


func test_it_walks_back_after_a_shove_and_faces_as_it_did():
	var body = await _guard_at_post()
	var eye = part(body, "FovDetector")
	part(body, "PursuitAgent").add_impulse(at(12))
	await until(func(): return along(body) > 1.5, 1, "the shove")
	await seconds(0.6)
	contains(part(body, "ProwlGuard").explain(), "walks back to its post")
	await seconds(5)
	near(along(body), 0.0, 0.3)
	near((-eye.global_basis.z if is_3d else eye.global_transform.x).x, 1.0, 0.01, "its facing")


func test_it_follows_a_home_that_changes():
	var body = await _guard_at_post()
	part(body, "PursuitAgent").home_position = at(-5)
	await seconds(5)
	near(along(body), -5.0, 0.3)
