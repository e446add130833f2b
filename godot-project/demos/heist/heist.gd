extends Node3D
## The rules of the heist: what to steal, where it is saved, and how it ends.

signal ended(outcome: String)

const Checkpoint := preload("checkpoint.gd")
const Controls := preload("../shared/controls.gd")
const Hud := preload("hud.gd")
const Playthrough := preload("playthrough.gd")
const Thief := preload("characters/thief.gd")
const CALM_TIME := 1.0

## Whether `playthrough.gd` plays in place of the keyboard.
var is_scripted := Controls.is_scripted()
## "escaped" or "caught", once it is over.
var outcome := ""

var _checkpoint: Checkpoint
var _is_checkpoint_due := false
var _calm_time := 0.0
## The areas that have been entered since the last checkpoint, and those whose checkpoint is saved.
var _entered: Array[Area3D] = []
var _spent: Array[Area3D] = []
var _shows_minds := false

@onready var _thief: Thief = $Thief
@onready var _hud: Hud = $Hud


func _enter_tree() -> void:
	if is_scripted:
		ProwlServer.deterministic = true


func _ready() -> void:
	_thief.loot_changed.connect(_on_loot_changed)
	_thief.health_changed.connect(_on_health_changed)
	($Exit as Area3D).body_entered.connect(_on_exit_reached.unbind(1))
	for area: Area3D in $Checkpoints.get_children():
		area.body_entered.connect(_on_area_entered.bind(area).unbind(1))
	_show_objective()
	_checkpoint = Checkpoint.new(self)
	if is_scripted:
		$Keyboard.free()
		add_child(Playthrough.new())


## A checkpoint waits until it would be a safe place to start from.
func _physics_process(delta: float) -> void:
	var is_safe := _thief.is_free() and _thief.perception.get_highest_suspicion() == 0.0
	_calm_time = _calm_time + delta if is_safe and _is_checkpoint_due else 0.0
	if _calm_time > CALM_TIME and not outcome:
		_is_checkpoint_due = false
		_spent.append_array(_entered)
		_checkpoint = Checkpoint.new(self)
		_hud.tell("Checkpoint")
	if _shows_minds:
		_update_debug_views()


func _unhandled_key_input(event: InputEvent) -> void:
	if Controls.is_press(event, KEY_R) and outcome != "escaped":
		return_to_checkpoint()
	elif Controls.is_press(event, KEY_ENTER) and outcome:
		get_tree().reload_current_scene()
	elif Controls.is_press(event, KEY_F3):
		_shows_minds = not _shows_minds
		_update_debug_views()
	elif Controls.is_press(event, KEY_ESCAPE):
		get_tree().change_scene_to_file("res://demos/menu/menu.tscn")


func return_to_checkpoint() -> void:
	_thief.come_out()
	_thief.climber.let_go()
	get_tree().call_group(&"stones", &"queue_free")
	_checkpoint.restore()
	_thief.health = Thief.FULL_HEALTH
	_entered.clear()
	_is_checkpoint_due = false
	outcome = ""
	_hud.show_ending("", "")


## `ProwlServer.show_debug` would draw all three storeys over each other.
func _update_debug_views() -> void:
	for guard: Node3D in $Guards.get_children():
		for part: String in ["ProwlGuard", "PursuitAgent", "FovDetector"]:
			guard.get_node(part).set(&"show_debug", _shows_minds and guard.visible)


func _on_area_entered(area: Area3D) -> void:
	if not area in _spent:
		_entered.append(area)
		_is_checkpoint_due = true


func _on_loot_changed() -> void:
	_is_checkpoint_due = true
	_show_objective()


func _show_objective() -> void:
	if &"ruby" in _thief.loot:
		_hud.objective = "Get out by the garden gate"
	elif &"key" in _thief.loot:
		_hud.objective = "Steal the ruby from the strongroom, on the top floor"
	else:
		_hud.objective = "Find the key in the study, one floor up"


func _on_health_changed() -> void:
	if _thief.health <= 0:
		_end("caught", "R  Back to the checkpoint      Enter  Start again")


func _on_exit_reached() -> void:
	if &"ruby" in _thief.loot:
		_end("escaped", "The ruby is yours.      Enter  Play again")
		_thief.set_deferred(&"process_mode", PROCESS_MODE_DISABLED)
		_thief.hide()
	else:
		_hud.tell("Not without the ruby.")


func _end(how: String, advice: String) -> void:
	if not outcome:
		outcome = how
		_hud.show_ending(how.capitalize(), advice)
		ended.emit(how)
