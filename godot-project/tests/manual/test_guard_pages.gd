extends "page.gd"
## Follows the pages on guards, on a game's own logic and on multiplayer.


class Victim:
	extends CharacterBody3D

	var damage := 0

	func take_damage(amount):
		damage += amount


func _baked(level):
	ProwlServer.deterministic = true
	await start(level)
	await until(level.get_node("PursuitMap").is_ready)
	return level


func _own_logic():
	read("own_logic")
	return level_before("Replace one mode")


func test_the_ready_guard_patrols_and_strikes():
	read("guards")
	var level = await _baked(level_before("Your own character"))
	var visits = record(level.get_node("Guard/ProwlGuard").waypoint_reached)
	await until(func(): return visits.size() == 2, 30)
	same(visits, level.get_node("Round").get_waypoints())
	var victim = add(Victim.new(), level, {position = Vector3(0, 0, 0)})
	victim.add_to_group("player")
	await until(func(): return victim.damage == 30)
	level.get_node("Guard/ProwlGuard").knock_out()
	await seconds(2)
	same(victim.damage, 30)


func test_a_script_rings_the_bell_in_place_of_searching():
	var level = _own_logic()
	var mind = level.get_node("Guard/ProwlGuard")
	mind.set_script(script_called("ringer.gd"))
	await _baked(level)
	var rings = record(mind.rang)
	level.get_node("Guard/AlertSystem").report(Vector3(0, 0, -8))
	await until(func(): return rings, 20)
	near(level.get_node("Guard").position, level.get_node("Bell").position, 1.1)
	await until(func(): return mind.get_mode() == ProwlGuard.PATROL, 20)
	same(rings.size(), 1)


func test_a_state_machine_hides_a_hurt_guard_and_hands_it_back():
	var level = await _baked(_own_logic())
	var body = level.get_node("Guard")
	var morale = add(script_called("morale.gd").new(), body)
	var mind = body.get_node("ProwlGuard")
	var intruder = player(3, 8, level)
	await until(func(): return mind.get_mode() == ProwlGuard.CHASE)
	morale.health = 10
	await until(func(): return morale.state == morale.State.HEALING)
	var ray = PhysicsRayQueryParameters3D.create(
		intruder.position + Vector3.UP, body.position + Vector3.UP
	)
	same(level.get_world_3d().direct_space_state.intersect_ray(ray).collider.name, &"Wall")
	await until(func(): return mind.get_mode() == ProwlGuard.ATTACK, 40)


func test_a_behaviour_tree_chases_investigates_and_goes_home():
	var level = await _baked(_own_logic())
	var body = level.get_node("Guard")
	add(script_called("tree.gd").new(), body)
	var is_near = func(place): return body.position.distance_to(place) < 1.2
	var intruder = player(0, 8, level)
	await until(is_near.bind(intruder.position))
	intruder.free()
	await seconds(1)
	ProwlServer.make_noise_at(level, Vector3(-9, 0, -9), 20)
	await until(is_near.bind(Vector3(-9, 0, -9)))
	await until(is_near.bind(Vector3.ZERO))
	same(body.get_node("ProwlGuard").get_mode(), ProwlGuard.PATROL)


## A copy of the level in a world of its own, with its own end of a connection.
func _peer(title, connection):
	var view = add(SubViewport.new(), self, {name = title, own_world_3d = true})
	var api = SceneMultiplayer.new()
	get_tree().set_multiplayer(api, view.get_path())
	api.multiplayer_peer = connection
	var level = level_before("Connecting")
	level.name = "Level"
	view.add_child.call_deferred(level)
	return level


## Packets take wall-clock time, so the game's is held back to it.
func _soon(condition, what):
	var is_so = func():
		OS.delay_usec(500)
		return condition.call()
	await until(is_so, 600, what)


func test_a_client_shows_the_servers_guard():
	read("multiplayer")
	var ends = [ENetMultiplayerPeer.new(), ENetMultiplayerPeer.new()]
	ends[0].set_bind_ip("127.0.0.1")
	same(ends[0].create_server(0), OK)
	same(ends[1].create_client("127.0.0.1", ends[0].host.get_local_port()), OK)
	var server = _peer("Server", ends[0])
	var client = _peer("Client", ends[1])
	var puppet = client.get_node("Guard/Puppet")
	var heard = [record(puppet.mode_changed), record(puppet.remarked)]
	await ticks(5)
	await _soon(func(): return client.multiplayer.get_peers(), "the connection")
	client.get_node("Player").position = Vector3(6, 0, 9)
	await _soon(func(): return server.get_node("Player").position.x == 6, "the player's place")
	client.get_node("Player").make_noise.rpc_id(1, 25.0)
	await _soon(func(): return puppet.mode == ProwlGuard.ATTACK, "the attack")
	var bodies = [server.get_node("Guard"), client.get_node("Guard")]
	await _soon(func(): return bodies[0].position == bodies[1].position, "the guard's place")
	near(bodies[1].position, Vector3(6, 0, 9), 1.7, "the puppet")
	same([heard[0][0], heard[1][0], puppet.suspicion], [ProwlGuard.LOOK, ProwlGuard.HEARD, 100.0])
	same(client.get_node("Guard/ProwlGuard").get_mode(), ProwlGuard.PATROL)
	check(not client.has_node("PursuitMap"))
	for level in [client, server]:
		var view = level.get_parent()
		level.free()
		view.multiplayer.multiplayer_peer.close()
		get_tree().set_multiplayer(null, view.get_path())


func _victim(level, place):
	var victim = add(Victim.new(), level, {position = place})
	victim.add_to_group("player")
	return victim


func test_riflemen_answer_a_shot_from_beyond_their_sight():
	read("fights")
	var level = await _baked(level_before("Being shot at"))
	var victim = _victim(level, Vector3(0, 0, 25))
	await ticks(5)
	level.get_node("Ash/ProwlGuard").report_hit(victim, 10)
	await until(func(): return victim.damage >= 50, 30)
	for title in ["Ash", "Birch"]:
		var distance = level.get_node(title).position.distance_to(victim.position)
		check(distance > 3 and distance < 14, distance)


func test_an_ally_follows_the_player_and_fights_a_guard():
	read("companions")
	var level = await _baked(level_before("What it does"))
	var mind = level.get_node("Ally/ProwlGuard")
	for tick in 400:
		await ticks()
		level.get_node("Player").position.z -= 0.05
	await until(func(): return mind.get_mode() == ProwlGuard.ATTACK)
	same(mind.get_target(), level.get_node("Enemy"))
	level.get_node("Enemy").free()
	await until(func(): return mind.get_mode() == ProwlGuard.FOLLOW, 20)
	ProwlServer.set_relation("rebels", "guards", ProwlServer.NEUTRAL)


func test_a_first_drone_attacks_the_player():
	read("flight")
	var level = await _baked(level_before("Properties"))
	await until(func(): return level.get_node("Drone").mode == ProwlGuard.ATTACK, 20)


func test_a_director_sends_its_monster_to_a_player_whom_it_cannot_see():
	read("stalkers")
	var level = await _baked(level_before("Roaming"))
	var victim = _victim(level, Vector3(20, 0, 20))
	add(PerceptionTarget.new(), victim, {visibility = 0.0})
	var monster = level.get_node("Monster")
	await seconds(15)
	check(monster.position.length() > 5, monster.position)
	await until(func(): return monster.mode == ProwlGuard.SEARCH, 70)
	near(monster.position, victim.position, 6.5)
