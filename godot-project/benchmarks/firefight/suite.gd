extends "../suite.gd"
## Ready guards in a town: on patrol, and then as two hostile teams that shoot and throw grenades.

const Town := preload("../town/town.gd")
## Each part's ground, its blocks along a side, and its guards.
const PARTS := {"3d": ["box", 8, 100], "2d": ["2D", 8, 100], "large": ["box", 22, 1000]}
const TEAMS: Array[StringName] = [&"red", &"blue"]
const SQUAD_SIZE := 5
const WARM_TICKS := 60
const TIMED_TICKS := 900
const ROUNDS := 3
## Each guard that attacks lands a hit once in so many ticks.
const TICKS_PER_HIT := 30
## One guard in a hundred throws a grenade once in so many ticks.
const TICKS_PER_GRENADE := 60

var _town: Town
var _minds: Array[ProwlGuard] = []
## The guards that have attacked or evaded, as keys.
var _fighters := {}


func run() -> void:
	ProwlServer.deterministic = true
	for part: String in PARTS:
		if wants(part) and not (part == "2d" and is_jolt()):
			await _compare(part)


func _compare(part: String) -> void:
	var count: int = PARTS[part][2]
	_town = Town.new(PARTS[part][0], PARTS[part][1])
	add_child(_town)
	await _town.bake()
	var patrol := await _least_times(count, false)
	var fight := await _least_times(count, true)
	var row := {
		"town": part,
		"guards": count,
		"patrol": mean(patrol),
		"fight": mean(fight),
		"fight / patrol": mean(fight) / mean(patrol),
		"worst tick": fight.max(),
		"worst / median": fight.max() / median(fight),
		"share that fought": _fighters.size() / float(count),
	}
	add_row("A firefight: ms per tick", row)
	_town.free()


## The milliseconds of each tick. Every round plays out alike, so the least of its times is a tick's
## own cost, without what the rest of the machine did meanwhile.
func _least_times(count: int, fights: bool) -> Array:
	var least := await _play(count, fights)
	for lap in ROUNDS - 1:
		var times := await _play(count, fights)
		for tick in TIMED_TICKS:
			least[tick] = minf(least[tick], times[tick])
	return least


func _play(count: int, fights: bool) -> Array:
	var relation := ProwlServer.HOSTILE if fights else ProwlServer.NEUTRAL
	ProwlServer.set_relation(TEAMS[0], TEAMS[1], ProwlServer.NEUTRAL)
	var crew := _add_crew(count)
	await wait_ticks(3)
	await _town.settle()
	await wait_ticks(WARM_TICKS)
	ProwlServer.set_relation(TEAMS[0], TEAMS[1], relation)
	var starts := parents_of(_minds).map(_town.place_of)
	var times := []
	_fighters.clear()
	for tick in TIMED_TICKS:
		var start := Time.get_ticks_usec()
		if fights:
			_use_weapons(tick)
		await wait_ticks(1)
		times.append((Time.get_ticks_usec() - start) / 1000.0)
	var has_done_its_part := func(index: int) -> bool:
		var moved := _town.place_of(_minds[index].get_parent()).distance_to(starts[index])
		return _minds[index] in _fighters if fights else moved > 1.0
	require_progress("fight" if fights else "patrol", range(count).map(has_done_its_part))
	crew.free()
	return times


## Squads of the two teams take turns along the streets. One in each carries a sword.
func _add_crew(count: int) -> Node:
	var crew := Node.new()
	var player := _town.character(Vector2(-500, -500))
	player.add_to_group("player")
	crew.add_child(player)
	_minds.clear()
	var squad: AlertSquad
	for index in count:
		if index % SQUAD_SIZE == 0:
			squad = AlertSquad.new()
			crew.add_child(squad)
		var guard := _town.patrolling_guard(index)
		guard.name = "Guard%d" % index
		guard.set("squad", squad)
		guard.set("team", TEAMS[floori(index / float(SQUAD_SIZE)) % 2])
		guard.set("role", ProwlGuard.RANGED if index % SQUAD_SIZE else ProwlGuard.MELEE)
		guard.find_child("FovDisplay*").set("visible", false)
		crew.add_child(guard)
		var mind: ProwlGuard = guard.get_node("ProwlGuard")
		mind.attack_started.connect(func(_target: Node) -> void: _fighters[mind] = true)
		_minds.append(mind)
	add_child(crew)
	return crew


## The fight opens with a shot at each squad from afar. Nobody dies, so it lasts.
func _use_weapons(tick: int) -> void:
	var count := _minds.size()
	for index in range(tick * SQUAD_SIZE, count if tick < 20 else 0, 20 * SQUAD_SIZE):
		_minds[index].report_hit(_minds[(index + 3 * SQUAD_SIZE) % count].get_parent())
	for index in range(tick % TICKS_PER_HIT, count, TICKS_PER_HIT):
		var shooter := _minds[index]
		if shooter.get_mode() == ProwlGuard.ATTACK:
			var victim: ProwlGuard = shooter.get_target().get_node("ProwlGuard")
			victim.report_hit(shooter.get_parent())
	for hundred in range(0, count, 100):
		if (tick + hundred * 7) % TICKS_PER_GRENADE == 0:
			var place: Variant = _minds[hundred + tick * 13 % 97].get_parent().get("position")
			ProwlServer.make_danger_at(_town.map, place, 4.0 * _town.metre(), 2.5)
