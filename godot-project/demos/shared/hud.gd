extends CanvasLayer
## A demo's title, keys, status line and latest events, and the keys that all demos share.
## It also judges a scripted run.

const Controls := preload("controls.gd")
const SHOWN_EVENTS := 6

@export var title := ""
@export_multiline var keys := ""

var status := "":
	set(text):
		status = text
		_status.text = text

## The light gem, from 0 to 1. It shows once it is set.
var gem := 0.0:
	set(level):
		gem = level
		_gem.color = Color("1a2033").lerp(Color("ffe9a8"), level)
		_gem.show()

var _gem := ColorRect.new()
var _status := Label.new()
var _log := Label.new()
var _events: PackedStringArray = []
var _time := 0.0


func _ready() -> void:
	var column := _panel(Control.PRESET_TOP_LEFT)
	_style(Label.new(), column, 24, Color.WHITE).text = title
	_style(Label.new(), column, 14, Color("c5cfe0")).text = (
		keys + "\nF3 show everything    Esc menu"
	)
	_style(_status, column, 17, Color("ffd166"))
	_gem.hide()
	_gem.custom_minimum_size = Vector2(90, 16)
	_gem.size_flags_horizontal = Control.SIZE_SHRINK_BEGIN
	column.add_child(_gem)
	var corner := _panel(Control.PRESET_BOTTOM_LEFT)
	(corner.get_parent() as Control).grow_vertical = Control.GROW_DIRECTION_BEGIN
	_style(_log, corner, 14, Color("c5cfe0")).text = "Signals appear here"


func _physics_process(delta: float) -> void:
	_time += delta


func _unhandled_key_input(event: InputEvent) -> void:
	if Controls.is_press(event, KEY_F3):
		ProwlServer.show_debug = not ProwlServer.show_debug
	elif Controls.is_press(event, KEY_ESCAPE):
		get_tree().change_scene_to_file("res://demos/menu/menu.tscn")


func report(event: String) -> void:
	var line := "%5.2f s  %s" % [_time, event]
	print(line)
	_events.append(line)
	_log.text = "\n".join(_events.slice(-SHOWN_EVENTS))


## Whether each of these is part of some reported event, in this order.
func has_told(parts: Array[String]) -> bool:
	var told := 0
	for event in _events:
		told += int(told < parts.size() and parts[told] in event)
	return told == parts.size()


## Waits for events to be reported, in this order, for at most `patience` seconds.
func until_told(parts: Array[String], patience := 40.0) -> void:
	while patience > 0.0 and not has_told(parts):
		patience -= get_physics_process_delta_time()
		await get_tree().physics_frame


## Ends a scripted run, which fails unless it has told this story.
func finish(story: Array[String]) -> void:
	if not has_told(story):
		push_error("The scripted run did not tell the story %s" % [story])
	get_tree().quit(int(not has_told(story)))


func _panel(corner: Control.LayoutPreset) -> VBoxContainer:
	var backing := StyleBoxFlat.new()
	backing.bg_color = Color(0.04, 0.055, 0.09, 0.78)
	backing.set_corner_radius_all(8)
	backing.set_content_margin_all(10)
	var panel := PanelContainer.new()
	panel.add_theme_stylebox_override("panel", backing)
	add_child(panel)
	panel.set_anchors_and_offsets_preset(corner, Control.PRESET_MODE_MINSIZE, 12)
	panel.add_child(VBoxContainer.new())
	return panel.get_child(0) as VBoxContainer


func _style(label: Label, parent: Node, size: int, color: Color) -> Label:
	label.add_theme_font_size_override("font_size", size)
	label.add_theme_color_override("font_color", color)
	parent.add_child(label)
	return label
