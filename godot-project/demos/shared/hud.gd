extends CanvasLayer
## A demo's title, keys, status line and latest events. It also judges a scripted run.

const Controls := preload("controls.gd")
const SHOWN_EVENTS := 7

@export var title := ""
@export_multiline var keys := ""

var status := "":
	set(text):
		status = text
		_status.text = text

var _status := Label.new()
var _log := Label.new()
var _events: PackedStringArray = []
var _time := 0.0


func _ready() -> void:
	var column := VBoxContainer.new()
	column.position = Vector2(20, 14)
	add_child(column)
	_style(Label.new(), column, 28, Color.WHITE).text = title
	_style(Label.new(), column, 15, Color("c5cfe0")).text = keys
	_style(_status, column, 19, Color("ffd166"))
	_style(_log, self, 15, Color("c5cfe0"))
	_log.set_anchors_and_offsets_preset(Control.PRESET_BOTTOM_LEFT, Control.PRESET_MODE_MINSIZE, 20)
	_log.grow_vertical = Control.GROW_DIRECTION_BEGIN


func _physics_process(delta: float) -> void:
	_time += delta


func report(event: String) -> void:
	var line := "%5.2f s  %s" % [_time, event]
	print(line)
	_events.append(line)
	_log.text = "\n".join(_events.slice(-SHOWN_EVENTS))


## Ends a scripted run, which fails unless each of `expected` is part of some reported event.
func finish(expected: Array[String]) -> void:
	var story := "\n".join(_events)
	var missing := expected.filter(func(part: String) -> bool: return not part in story)
	if not missing.is_empty():
		push_error("The scripted run ended without: %s" % [missing])
	get_tree().quit(int(not missing.is_empty()))


func _style(label: Label, parent: Node, size: int, color: Color) -> Label:
	label.add_theme_font_size_override("font_size", size)
	label.add_theme_color_override("font_color", color)
	label.add_theme_color_override("font_outline_color", Color(0.03, 0.04, 0.07, 0.9))
	label.add_theme_constant_override("outline_size", 6)
	parent.add_child(label)
	return label
