extends RefCounted
## Reports the signals of a guard's Prowl nodes as they fire.

const Hud := preload("hud.gd")
const STATES: Array[String] = ["UNAWARE", "SUSPICIOUS", "ALERT"]


static func follow(guard: Node, hud: Hud) -> void:
	var say := func(text: String) -> void:
		if guard.is_inside_tree() and not guard.is_queued_for_deletion():
			hud.report("%s: %s" % [guard.name, text])
	if guard.has_signal("mode_changed"):
		var modes := ClassDB.class_get_enum_constants("ProwlGuard", "Mode")
		guard.connect("mode_changed", func(mode: int) -> void: say.call(modes[mode]))
	for node in guard.get_children():
		for event: String in ["target_detected", "target_lost"]:
			if node.has_signal(event):
				node.connect(event, func(who: Node) -> void: say.call(event + " " + who.name))
		if node is AlertSystem:
			node.connect(
				"state_changed",
				func(state: int) -> void: say.call("state_changed " + STATES[state])
			)
		if node is FlankTactic or node is FlankTactic2D:
			node.connect("target_reached", say.bind("target_reached"))
