extends Node
## What the 2D and 3D stealth demos share: stones, saving, the light gem and the scripted story.

const Controls := preload("controls.gd")
const Hud := preload("hud.gd")
const Narrator := preload("narrator.gd")

var _saved_state := ""
var _saved_poses := {}

@onready var _hud: Hud = $Hud
@onready var _perception: PerceptionTarget = $Player/PerceptionTarget


func _ready() -> void:
	for guard in $Guards.get_children():
		Narrator.follow(guard, _hud)
	if Controls.is_scripted():
		call("_play")


func _physics_process(_delta: float) -> void:
	var level := _perception.get_light_level()
	_hud.status = "Light %d%%, seen by %d" % [level * 100.0, _perception.get_observers().size()]
	_hud.gem = level


func _unhandled_key_input(event: InputEvent) -> void:
	if Controls.is_press(event, KEY_T):
		_throw(call("_stone_landing"))
	elif Controls.is_press(event, KEY_F5):
		_save()
	elif Controls.is_press(event, KEY_F9) and _saved_state:
		_load()


func _throw(landing: Variant) -> void:
	_hud.report("threw a stone")
	ProwlServer.make_noise_at(self, landing, call("_noise_radius"), &"stone")


func _save() -> void:
	for character: Node in $Guards.get_children() + [$Player]:
		_saved_poses[character] = character.get("transform")
	_saved_state = ProwlServer.save_state(self)
	_hud.report("saved")


func _load() -> void:
	for character: Node in _saved_poses:
		character.set("transform", _saved_poses[character])
	_hud.report(
		(
			"loaded"
			if ProwlServer.load_state(self, _saved_state) == OK
			else ProwlServer.get_load_error()
		)
	)


func _hide_and_distract(landing: Variant) -> void:
	await get_tree().create_timer(2.0, true, true).timeout
	_hud.report("hidden" if _perception.get_observers().is_empty() else "exposed")
	_throw(landing)
	await _hud.until_told(["East: INVESTIGATE"])


func _be_caught_out() -> void:
	await _hud.until_told(["West: CHASE", "East: CHASE"])
	_save()
	await get_tree().create_timer(0.6, true, true).timeout


func _be_given_up_on() -> void:
	await _hud.until_told(["West: SEARCH", "West: GO_HOME", "West: PATROL"])
	_load()
	var story: Array[String] = [
		"hidden", "East: INVESTIGATE", "West: state_changed ALERT", "East: CHASE"
	]
	story.append_array(
		["saved", "West: SEARCH", "West: GO_HOME", "West: state_changed ALERT", "loaded"]
	)
	_hud.finish(story)
