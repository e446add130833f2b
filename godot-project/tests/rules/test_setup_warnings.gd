extends "../support/stage.gd"


func variants():
	return ["3D", "2D"]


func warnings(node):
	return "\n".join(node.get_setup_warnings())


func test_a_group_that_nobody_is_in():
	var eye = guard({target_group = &"Player"})
	var thief = player(0, 5)
	contains(warnings(eye), 'There is no group "Player"')
	eye.targets = [thief]
	same(warnings(eye), "", "with a list to look at")
	eye.targets = []
	ProjectSettings.set_setting("global_group/Player", "")
	same(warnings(eye), "", "with a global group")
	ProjectSettings.set_setting("global_group/Player", null)
	eye.target_group = &"player"
	same(warnings(eye), "")


func test_a_sense_that_its_character_would_leave_behind():
	player(0, 5)
	var folder = add(Node.new(), character(0, 0))
	var other_dimension = add(Node2D.new() if is_3d else Node3D.new())
	var senses = [prowl("FovDetector"), prowl("HearingDetector")]
	for sense in senses + ([LedgeDetector.new()] if is_3d else []):
		contains(warnings(add(sense, folder)), "does not move with it")
		sense.reparent(other_dimension, false)
		contains(warnings(sense), "does not move with it")
		sense.reparent(self, false)
		same(warnings(sense), "", "a fixed " + sense.get_class())


func test_an_empty_mask():
	player(0, 5)
	contains(warnings(guard({occlusion_mask = 0})), "sees through walls")
	for type in [LedgeDetector, VineClimber, PursuitMap] if is_3d else []:
		contains(warnings(add(type.new(), self, {collision_mask = 0})), "collision_mask is empty")


func test_the_ready_guard_has_none_and_each_misplaced_node_has_one():
	player(0, 5)
	var needy = {PursuitAgent: "no PursuitMap", PursuitTerrain: "no PursuitMap"} if is_3d else {}
	needy.merge({VineClimber: 'no group "climbable"'} if is_3d else {})
	for type in needy:
		var node = add(type.new(), character(9, 9))
		contains(warnings(node), needy[type])
		node.free()
	contains(warnings(add(prowl("FovDisplay"))), "parent is not a detector")
	contains(warnings(add(prowl("ConcealmentVolume"))), "no convex shape")
	contains(warnings(add(PerceptionTarget.new())), "Make it a child of the target")
	contains(warnings(add(AlertSquad.new(), self, {members = [self]})), "has no AlertSystem")
	add(prowl("PursuitMap"), self, {} if is_3d else {agent_radius = 14})
	var ready_guard = add(
		load("res://addons/prowl/scenes/guard_%s.tscn" % variant.to_lower()).instantiate()
	)
	for node in ready_guard.find_children("*"):
		if node.has_method("get_setup_warnings"):
			same(warnings(node), "", node.name)
