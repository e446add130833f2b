extends Node3D
## A lift. Agents call it by themselves; let your player use [method call_to].
##
## Its stops are its [Marker3D] children, in order, each at the height of a floor.
## Copy it and make it yours.

signal arrived(stop: int)

@export var speed := 2.0
## Seconds for which it stands at a stop, at least.
@export var pause := 0.5

var _calls: Array[int] = []
var _wait := 0.0

@onready var _car: AnimatableBody3D = $Car
@onready var _platform: PursuitPlatform = $Car/PursuitPlatform


func _ready() -> void:
	var stops: Array[Node3D] = []
	stops.assign(find_children("*", "Marker3D", false, false))
	_platform.stops = stops
	_platform.stop_requested.connect(call_to)


func _physics_process(delta: float) -> void:
	_wait -= delta
	if _wait > 0.0 or _calls.is_empty():
		return
	var stop := _platform.stops[_calls[0]].position
	if _car.position.is_equal_approx(stop):
		_wait = pause
		arrived.emit(_calls.pop_front())
	else:
		_car.position = _car.position.move_toward(stop, speed * delta)


func call_to(stop: int) -> void:
	if stop < 0 or stop >= _platform.stops.size():
		push_warning("%s: there is no stop %d." % [get_path(), stop])
	elif not stop in _calls:
		_calls.append(stop)
