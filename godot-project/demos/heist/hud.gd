extends CanvasLayer
## The objective, the meters, what a key would do, and the ending.

const Thief := preload("characters/thief.gd")
const CALM := Color("ffd166")
const ALARMED := Color("ff5a4f")

@export var thief: Thief

var objective := "":
	set(text):
		objective = text
		(%Objective as Label).text = text

var _fading: Tween

@onready var _light: ProgressBar = %Light
@onready var _suspicion: ProgressBar = %Suspicion
@onready var _health: ProgressBar = %Health
@onready var _prompt: Label = %Prompt
@onready var _message: Label = %Message


func _ready() -> void:
	_health.max_value = Thief.FULL_HEALTH
	thief.mused.connect(tell)
	thief.health_changed.connect(_on_health_changed)


func _physics_process(_delta: float) -> void:
	var light := 0.0 if thief.hiding_spot else thief.perception.get_light_level()
	_light.value = lerpf(_light.value, light, 0.2)
	_suspicion.value = thief.perception.get_highest_suspicion()
	var fill := _suspicion.get_theme_stylebox(&"fill") as StyleBoxFlat
	fill.bg_color = ALARMED if _suspicion.value >= 1.0 else CALM
	_prompt.text = _what_to_press()
	_prompt.visible = not _prompt.text.is_empty()


func tell(text: String) -> void:
	_message.text = text
	_message.modulate.a = 1.0
	if _fading:
		_fading.kill()
	_fading = create_tween()
	_fading.tween_property(_message, "modulate:a", 0.0, 0.6).set_delay(1.5 + 0.04 * text.length())


## An empty title takes the ending away.
func show_ending(title: String, advice: String) -> void:
	(%Ending as Control).visible = not title.is_empty()
	(%Title as Label).text = title
	(%Advice as Label).text = advice


func _what_to_press() -> String:
	if thief.hiding_spot:
		return "E  Come out"
	if thief.handle and thief.handle.prompt:
		return "E  " + thief.handle.prompt
	return "Space  Climb" if thief.is_free() and thief.climber.can_grab() else ""


func _on_health_changed() -> void:
	if thief.health < _health.value:
		create_tween().tween_property(%Hurt, "color:a", 0.0, 0.35).from(0.3)
	_health.value = thief.health
