extends Label3D
## Puts words to a guard's remarks.

const LINES := {
	ProwlGuard.SAW: ["Who goes there?", "Is someone there?", "What's that?"],
	ProwlGuard.HEARD: ["What was that?", "Hello?", "Is that you, cat?"],
	ProwlGuard.LOST: ["Where did you go?", "Spread out!", "You can't hide for ever."],
	ProwlGuard.GAVE_UP: ["Only the wind.", "Back to my round.", "I need more sleep."],
}
const ALARMS: Array[String] = ["Stop, thief!", "There you are!"]
const FINDS: Array[String] = ["Man down!", "Who did this?"]
const DOORS: Array[String] = ["Who left that open?", "I shut that door."]
const LAMPS: Array[String] = ["That lamp is out.", "Must be the draught."]
const BOASTS: Array[String] = ["Got you!"]
const CRIES: Array[String] = ["Help! A thief!", "Guards! Guards!"]

var _fading: Tween

@onready var _mind: ProwlGuard = $"../ProwlGuard"
@onready var _spoken := get_parent().get_index()


func _ready() -> void:
	_mind.remarked.connect(_on_remarked)
	_mind.evidence_found.connect(_on_evidence_found)
	_mind.mode_changed.connect(_on_mode_changed)


func _on_remarked(reason: ProwlGuard.Remark) -> void:
	if reason in LINES:
		_say(LINES[reason])


func _on_evidence_found(evidence: Node) -> void:
	if evidence is CharacterBody3D:
		_say(BOASTS if evidence.is_in_group(&"player") else FINDS)
	else:
		_say(DOORS if evidence is PursuitDoor else LAMPS)


func _on_mode_changed(mode: ProwlGuard.Mode) -> void:
	if mode == ProwlGuard.FLEE:
		_say.call_deferred(CRIES)
	elif mode == ProwlGuard.CHASE and ($"../FovDetector" as FovDetector).get_visible_targets():
		if not text in ALARMS:
			_say.call_deferred(ALARMS)
	elif mode == ProwlGuard.DOWN:
		text = ""


func _say(lines: Array) -> void:
	text = lines[_spoken % lines.size()]
	_spoken += 1
	if _fading:
		_fading.kill()
	_fading = create_tween()
	_fading.tween_property(self, "text", "", 0.0).set_delay(2.5)
