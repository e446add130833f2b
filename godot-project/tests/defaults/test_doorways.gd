extends "../support/views.gd"
## A door that closes behind agents is not shut on anyone who has no agent.


## Sends an agent through a shut door, and puts `bystander` in the doorway once it is through.
func _pass_and_leave_in_the_doorway(bystander):
	var gate = door(0, {close_behind = true})
	var agent = walker(-4)
	await start()
	agent.target_position = at(8)
	await until(func(): return along(agent.get_parent()) > 0, 5, "the doorway")
	# On a layer of its own, the bystander does not push the agent.
	bystander.collision_layer = 2
	bystander.collision_mask = 0
	bystander.global_position.x = 0
	await until(agent.is_target_reached, 5, "arrival")
	return gate


func test_it_stays_open_until_the_player_has_left_it():
	new_level()
	var bystander = player(-12)
	var gate = await _pass_and_leave_in_the_doorway(bystander)
	check(gate.open, "it is shut on the player")
	bystander.position = at(-14)
	await until(func(): return not gate.open, 0.2, "the shutting")


func test_a_rigid_body_holds_it_open_only_while_that_is_awake():
	new_level()
	var crate = block(-12.3, -11.7, 0.1, 0.9, 0.6, "RigidBody")
	crate.gravity_scale = 0
	crate.can_sleep = false
	var gate = await _pass_and_leave_in_the_doorway(crate)
	check(gate.open, "it is shut on the rigid body")
	crate.can_sleep = true
	await until(func(): return not gate.open, 2, "the shutting")
