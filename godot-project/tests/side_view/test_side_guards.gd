extends "terrace.gd"
## The ready guard of a side view.

const GUARD := preload("res://addons/prowl/scenes/guard_side.tscn")
const HOUSE := [
	"#                              #",
	"#                              #",
	"#                              #",
	"#                              #",
	"#########   ########=###########",
	"#                              #",
	"#                              #",
	"#                              #",
	"#          ===                 #",
	"#                        #     #",
	"#   #                    #     #",
	"################################",
]


func variants():
	return ["driven"]


func _house(place, properties = {}):
	lay(HOUSE)
	add(PlatformerLadder2D.new(), level, {position = at(20, 10), length = 224})
	_player(Vector2.UP * 5000)
	await settle()
	var guard = add(GUARD.instantiate(), level, properties.merged({position = place}))
	await ticks(2)
	for node in guard.find_children("*"):
		if node.has_method("get_setup_warnings"):
			same(node.get_setup_warnings(), PackedStringArray(), node.name)
	return guard


func _player(place):
	var player = character(place)
	player.add_to_group("player")
	return player


func _enters(guard, mode, limit = 20.0):
	var mind = guard.get_node("ProwlGuard")
	await until(func(): return mind.get_mode() == mode, limit, "mode %d" % mode)


func test_it_patrols_over_a_gap_and_a_ladder_and_looks_where_it_goes():
	var guard = await _house(at(2, 3), {route = [at(3, 3), at(16, 3), at(22, 10)]})
	var stops = record(guard.get_node("ProwlGuard").waypoint_reached)
	var kinds = record(guard.get_node("PlatformerAgent2D").link_entered)
	var eye = guard.get_node("Figure/FovDetector2D")
	var backward = 0
	for tick in 3000:
		await ticks()
		backward += int(guard.is_on_floor() and guard.velocity.x * eye.global_transform.x.x < -1)
	same(stops.slice(0, 4).map(func(waypoint): return waypoint.get_index()), [0, 1, 2, 0])
	check(PursuitPath2D.JUMP in kinds and PursuitPath2D.LADDER in kinds, str(kinds))
	check(backward < 40, "%d ticks of walking backward" % backward)


func test_it_sees_chases_and_attacks_across_a_gap():
	var guard = await _house(at(6, 3))
	var player = _player(at(13, 3))
	await _enters(guard, ProwlGuard.ATTACK)
	near(guard.position, player.position, 64)


func test_it_hears_round_a_floor_and_goes_to_look_and_back():
	var guard = await _house(at(23, 3))
	guard.get_node("HearingDetector2D").wall_damping = 0
	var heard = record(guard.get_node("HearingDetector2D").noise_heard)
	ProwlServer.make_noise_at(level, at(23, 10) + Vector2.UP * 8, 300)
	await ticks(2)
	same(heard, [], "what is heard beyond the way round")
	ProwlServer.make_noise_at(level, at(23, 10) + Vector2.UP * 8, 900)
	await _enters(guard, ProwlGuard.SEARCH)
	near(guard.position, at(23, 10), 40)
	await _enters(guard, ProwlGuard.PATROL, 60)
	near(guard.position, at(23, 3), 16)


func test_it_searches_other_floors_and_finds_who_hides_there():
	for hideout in [at(27, 10), at(2, 10), at(1, 3), at(2, 3), at(3, 3), at(30, 3)]:
		var guard = await _house(at(13, 3), {search_time = 90})
		var player = _player(at(18, 3))
		await _enters(guard, ProwlGuard.CHASE)
		player.position = hideout + Vector2.DOWN * 2000
		await _enters(guard, ProwlGuard.SEARCH)
		player.position = hideout
		await _enters(guard, ProwlGuard.ATTACK, 80)


func test_an_archer_keeps_its_distance_and_a_civilian_runs():
	var archer = await _house(at(14, 10), {role = ProwlGuard.RANGED})
	archer.get_node("ProwlGuard").attack_range = 250
	var player = _player(at(16, 10))
	await _enters(archer, ProwlGuard.ATTACK)
	await seconds(2)
	check(archer.position.distance_to(player.position) > 90, str(archer.position))
	var civilian = await _house(at(14, 10), {role = ProwlGuard.CIVILIAN})
	player = _player(at(17, 10))
	await _enters(civilian, ProwlGuard.FLEE)
	await seconds(4)
	check(civilian.position.distance_to(player.position) > 250, str(civilian.position))


func test_one_that_is_knocked_out_in_a_jump_comes_down():
	var guard = await _house(at(6, 3), {route = [at(16, 3)]})
	await guard.get_node("PlatformerAgent2D").link_entered
	await ticks(10)
	guard.get_node("ProwlGuard").change_mode(ProwlGuard.DOWN)
	await seconds(2)
	check(guard.is_on_floor() and guard.velocity == Vector2.ZERO)


func test_it_keeps_up_its_attack_on_a_player_who_hops():
	var guard = await _house(at(2, 3))
	var player = _player(at(5, 3))
	await _enters(guard, ProwlGuard.ATTACK)
	var modes = record(guard.get_node("ProwlGuard").mode_changed)
	for tick in 300:
		player.velocity.y = -450 if player.is_on_floor() else player.velocity.y + 980 / 60.0
		player.move_and_slide()
		await ticks()
	check(not ProwlGuard.SEARCH in modes, str(modes))


func test_it_does_not_search_where_it_could_not_come_back_from():
	var guard = await _house(at(15, 3), {search_time = 30})
	level.get_children().filter(func(node): return node is PlatformerLadder2D)[0].free()
	ProwlServer.make_noise_at(level, at(15, 10) + Vector2.UP * 8, 900)
	await _enters(guard, ProwlGuard.SEARCH)
	await _enters(guard, ProwlGuard.PATROL, 60)
	near(guard.position, at(15, 3), 16)


func test_one_that_is_placed_mirrored_looks_left_with_its_mark_upright():
	var guard = await _house(at(6, 3), {scale = Vector2(-1, 1)})
	await seconds(1)
	same(guard.get_node("PlatformerAgent2D").get_facing(), Vector2.LEFT)
	same(guard.get_node("Overhead").global_transform.y, Vector2.DOWN)


func test_it_follows_a_target_that_a_lift_takes_out_of_sight():
	var shaft = range(5).map(func(_y): return "")
	lay(["", "", "", "", "", "############   "] + shaft + ["############", "###############"])
	var car = slab("AnimatableBody2D", Vector2(92, 12), Vector2(432, 352))
	var lift = add(PursuitPlatform2D.new(), car)
	var places = [Vector2(432, 352), Vector2(432, 160)]
	var stops = places.map(func(place): return add(Marker2D.new(), level, {position = place}))
	lift.stops.assign(stops)
	var travel = func(stop):
		var tween = car.create_tween().set_process_mode(Tween.TWEEN_PROCESS_PHYSICS)
		tween.tween_property(car, "position", stops[stop].position, 3.0)
	var player = add(Marker2D.new(), car, {position = Vector2(0, -2)})
	player.add_to_group("player")
	await settle()
	var guard = add(GUARD.instantiate(), level, {position = at(2, 10)})
	guard.get_node("Figure/FovDetector2D").detection_range = 600
	await seconds(0.3)
	travel.call(1)
	guard.get_node("AlertSystem").suspicion_level = 100
	await until(func(): return car.position.y < 165)
	player.position = Vector2.UP * 5000
	lift.stop_requested.connect(travel)
	await _enters(guard, ProwlGuard.SEARCH, 30)
	check(guard.position.y < 200, "it started to search before it had ridden up")


func test_one_that_is_knocked_out_on_a_lift_rides_on():
	lay(range(11).map(func(_y): return "") + ["####"])
	var car = slab("AnimatableBody2D", Vector2(92, 12), Vector2(432, 160))
	var places = [Vector2(432, 160), Vector2(432, 352)]
	var stops = places.map(func(place): return add(Marker2D.new(), level, {position = place}))
	add(PursuitPlatform2D.new(), car).stops.assign(stops)
	await settle()
	var guard = add(GUARD.instantiate(), level, {position = Vector2(432, 150)})
	await seconds(1)
	var height = car.position.y - guard.position.y
	guard.get_node("ProwlGuard").knock_out()
	await seconds(0.5)
	var tween = car.create_tween().set_process_mode(Tween.TWEEN_PROCESS_PHYSICS)
	tween.tween_property(car, "position", places[1], 3.0)
	await seconds(4)
	near(car.position.y - guard.position.y, height, 2)
