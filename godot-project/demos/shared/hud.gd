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
	var column := VBoxContainer.new()
	column.position = Vector2(20, 14)
	add_child(column)
	_style(Label.new(), column, 28, Color.WHITE).text = title
	_style(Label.new(), column, 15, Color("c5cfe0")).text = keys
	_style(_status, column, 19, Color("ffd166"))
	_gem.hide()
	_gem.custom_minimum_size = Vector2(90, 16)
	_gem.size_flags_horizontal = Control.SIZE_SHRINK_BEGIN
	column.add_child(_gem)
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


## Whether each of these is part of some reported event, in this order.
func has_told(parts: Array[String]) -> bool:
	var told := 0
	for event in _events:
		told += int(told < parts.size() and parts[told] in event)
	return told == parts.size()


## Ends a scripted run, which fails unless it has told this story.
func finish(story: Array[String]) -> void:
	if not has_told(story):
		push_error("The scripted run did not tell the story %s" % [story])
	get_tree().quit(int(not has_told(story)))


func _style(label: Label, parent: Node, size: int, color: Color) -> Label:
	label.add_theme_font_size_override("font_size", size)
	label.add_theme_color_override("font_color", color)
	label.add_theme_color_override("font_outline_color", Color(0.03, 0.04, 0.07, 0.9))
	label.add_theme_constant_override("outline_size", 6)
	parent.add_child(label)
	return label
