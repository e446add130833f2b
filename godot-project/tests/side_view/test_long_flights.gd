extends "../support/case.gd"
## Jump parameters with which one jump passes the whole level.


func test_flights_past_too_many_floors_are_shortened_with_a_warning():
	var rng = RandomNumberGenerator.new()
	rng.seed = 1
	var ledges = add(StaticBody2D.new())
	var shape = RectangleShape2D.new()
	shape.size = Vector2(80, 16)
	for index in 1000:
		var place = Vector2(rng.randi() % 640, rng.randi() % 320) * 16
		add(CollisionShape2D.new(), ledges, {shape = shape, position = place})
	expect_message("its longest flights were left out")
	var map = add(PlatformerMap2D.new(), self, {gravity = 5.0})
	await until(func(): return map.get_statistics().floors_linked > 0)
	check(map.get_statistics().floors_linked < 10, "one tick linked %s" % map.get_statistics())
	await until(func(): return map.get_statistics().floors_linked >= 10)
	check(map.get_statistics().links > 10 * 20, "it kept only %s" % map.get_statistics())
