extends "terrace.gd"
## Hits, dangers, companions and roaming, for the ready guard of a side view.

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


func _house():
	lay(HOUSE)
	add(PlatformerLadder2D.new(), level, {position = at(20, 10), length = 224})
	await settle()


func _guard(place, properties = {}):
	return add(GUARD.instantiate(), level, properties.merged({position = place}))


func _player(place):
	var player = character(place)
	player.add_to_group("player")
	return player


func _enters(guard, mode, limit = 20.0):
	await until(func(): return guard.mode == mode, limit, "mode %d" % mode)


func test_a_squad_that_is_shot_at_from_another_floor_gets_into_range():
	await _house()
	var sniper = _player(at(2, 3))
	var settings = {squad = add(AlertSquad.new(), level), role = ProwlGuard.RANGED}
	var guards = [_guard(at(28, 10), settings), _guard(at(30, 10), settings)]
	await ticks(2)
	guards[0].get_node("ProwlGuard").report_hit(sniper)
	await _enters(guards[1], ProwlGuard.CHASE, 0.5)
	await until(func(): return guards.any(func(guard): return guard.mode == ProwlGuard.ATTACK), 30)


func test_an_archer_does_not_shoot_through_a_teammate():
	await _house()
	var player = _player(at(30, 3))
	var guards = [22, 24].map(func(x): return _guard(at(x, 3), {role = ProwlGuard.RANGED}))
	var attacks = 0
	var faults = 0
	for tick in 900:
		await ticks()
		guards.sort_custom(func(a, b): return a.position.x < b.position.x)
		attacks += int(guards[1].mode == ProwlGuard.ATTACK)
		var is_behind = guards[0].position.x < guards[1].position.x - 16
		faults = faults + 1 if is_behind and guards[0].mode == ProwlGuard.ATTACK else 0
		check(faults < 2 and guards[1].position.x < player.position.x - 64, tick)
	check(attacks > 200, attacks)


func test_it_gets_clear_of_a_grenade_and_comes_back_afterwards():
	for x in [2, 6, 15, 23, 29]:
		await _house()
		_player(Vector2.UP * 5000)
		var guard = _guard(at(x, 3))
		await ticks(10)
		var grenade = at(x, 3) + Vector2(20, -4)
		ProwlServer.make_danger_at(level, grenade, 100, 6.0)
		await _enters(guard, ProwlGuard.EVADE, 0.2)
		await seconds(2.3)
		for sample in 34:
			await ticks(6)
			check(guard.position.distance_to(grenade) > 100, "%d: at %s" % [x, guard.position])
		await until(func(): return guard.position.distance_to(at(x, 3)) < 33, 25, "its return")


func test_a_companion_follows_over_gaps_and_ladders():
	await _house()
	var leader = runner(at(3, 3), {move_speed = 150})
	leader.get_parent().add_to_group("player")
	var guard = _guard(at(1, 3), {leader = leader.get_parent()})
	var modes = record(guard.mode_changed)
	for place in [at(28, 3), at(8, 10), at(29, 10), at(15, 3), at(2, 3)]:
		await goes(leader, place, 25)
		await until(func(): return guard.position.distance_to(place) < 140, 8, "the companion")
	same(modes, [ProwlGuard.FOLLOW])


func test_a_roaming_guard_sees_both_floors_from_end_to_end():
	await _house()
	_player(Vector2.UP * 5000)
	var guard = _guard(at(15, 3))
	guard.get_node("ProwlGuard").roam_radius = 3000
	var eye = guard.get_node("Figure/FovDetector2D")
	var unseen = [at(2, 3), at(29, 3), at(2, 10), at(29, 10)]
	for sample in 900:
		await ticks(12)
		unseen = unseen.filter(func(place): return not eye.can_see_point(place + Vector2.UP * 20))
	same(unseen, [])
