extends "../support/stage_3d.gd"

const Art := preload("ledge_art.gd")


## What tutorials do: one ray down, a little way in from the wall.
func _single_ray(detector):
	var space = detector.get_world_3d().direct_space_state
	var from = detector.position + Vector3.UP * 0.45
	var wall = space.intersect_ray(
		PhysicsRayQueryParameters3D.create(from, from - detector.basis.z * 0.8)
	)
	if wall.is_empty():
		return null
	from = wall.position - detector.basis.z * 0.1 + Vector3.UP * 1.75
	var top = space.intersect_ray(
		PhysicsRayQueryParameters3D.create(from, from + Vector3.DOWN * 1.7)
	)
	return top.position.y if top and top.normal.angle_to(Vector3.UP) <= PI / 6 else null


func test_a_thousand_ledges():
	var rng = RandomNumberGenerator.new()
	rng.seed = 4
	var detector = add(LedgeDetector.new())
	var tally = {climbable = 0, found = 0, accepted_wrongly = 0, ray_found = 0, ray_wrongly = 0}
	for index in 1000:
		var art = Art.new(rng, maxi(0, index % 8 - 4))
		var level = add(Node3D.new())
		solid("StaticBody", art.shape, Vector3.ZERO, level)
		if art.kind == Art.Kind.NO_ROOM:
			var gap = art.height + rng.randf_range(0.6, 1.7)
			block(
				Vector3(-2, gap, -3),
				Vector3(2, maxf(gap + rng.randf_range(0.05, 1), 2.3), 0),
				"StaticBody",
				level
			)
		var approach = rng.randf_range(-0.75, 0.75) if rng.randf() < 0.5 else 0.0
		detector.rotation.y = approach
		detector.position = detector.basis.z * rng.randf_range(0.35, 0.5) / cos(approach)
		await ticks()
		var hit = detector.find_ledge()
		var by_ray = _single_ray(detector)
		if art.kind == Art.Kind.CLIMBABLE:
			var is_right = hit != null and absf(hit.height - art.height) <= 0.03
			tally.climbable += 1
			tally.found += int(is_right)
			tally.ray_found += int(by_ray != null and absf(by_ray - art.height) <= 0.03)
			if not is_right:
				print(
					"missed: ",
					[
						index,
						art.shape,
						art.rim,
						art.height,
						hit.height if hit else 0,
						detector.get_rejection()
					]
				)
		else:
			tally.accepted_wrongly += int(hit != null)
			tally.ray_wrongly += int(by_ray != null)
			if hit:
				print(
					"accepted: ", [index, art.rim, art.kind, art.height, hit.height, hit.top_normal]
				)
		level.free()
	print(tally)
	check(tally.found >= tally.climbable * 0.99, tally)
	same(tally.accepted_wrongly, 0)
