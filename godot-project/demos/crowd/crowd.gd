extends Node3D
## Two thousand guards among crates, with Prowl's monitors on screen. Guards that see someone glow.

const Controls := preload("../shared/controls.gd")
const Hud := preload("../shared/hud.gd")
const Player := preload("../shared/player_3d.gd")
const CALM := Color("8fa3c7")
const ALARMED := Color("ff4d3d")
const EXTENT := 70.0

@export var guard_count := 2000

var _rng := RandomNumberGenerator.new()
var _eyes: Array[FovDetector] = []
var _detections := 0
var _tick_ms := 0.0

@onready var _hud: Hud = $Hud
@onready var _accelerator: SightAccelerator = $SightAccelerator
@onready var _figures: MultiMesh = ($Figures as MultiMeshInstance3D).multimesh


func _ready() -> void:
	_rng.seed = 5
	_add_crates(($Crates as MultiMeshInstance3D).multimesh)
	_figures.instance_count = guard_count
	for index in guard_count:
		_add_guard(index)
	if Controls.is_scripted():
		_play()


func _physics_process(delta: float) -> void:
	for index in _eyes.size():
		var pose := _eyes[index].transform.rotated_local(Vector3.UP, 0.4 * delta)
		_eyes[index].transform = pose.translated_local(Vector3.FORWARD * delta)
		_figures.set_instance_transform(index, pose.translated(Vector3.DOWN * 0.7))
	_tick_ms = lerpf(_tick_ms, Performance.get_custom_monitor("Prowl/tick_ms"), 0.05)
	var figures: Array = [guard_count, "on" if _accelerator.enabled else "off", _tick_ms]
	for monitor: String in ["detectors", "mirror_rays", "engine_rays"]:
		figures.append(Performance.get_custom_monitor("Prowl/" + monitor))
	_hud.status = (
		"%d guards, accelerator %s\n%.2f ms, %d detectors, %d mirror and %d engine rays a tick"
		% figures
	)


func _unhandled_key_input(event: InputEvent) -> void:
	if Controls.is_press(event, KEY_SPACE):
		_accelerator.enabled = not _accelerator.enabled


func _spot(height: float) -> Vector3:
	return Vector3(_rng.randf_range(-EXTENT, EXTENT), height, _rng.randf_range(-EXTENT, EXTENT))


func _add_crates(crates: MultiMesh) -> void:
	var box := BoxShape3D.new()
	box.size = (crates.mesh as BoxMesh).size
	crates.instance_count = 400
	for index in crates.instance_count:
		var crate := StaticBody3D.new()
		var shape := CollisionShape3D.new()
		shape.shape = box
		crate.add_child(shape)
		crate.transform = Transform3D(Basis(Vector3.UP, _rng.randf() * TAU), _spot(box.size.y / 2))
		add_child(crate)
		crates.set_instance_transform(index, crate.transform)


func _add_guard(index: int) -> void:
	var eye := FovDetector.new()
	eye.transform = Transform3D(Basis(Vector3.UP, _rng.randf() * TAU), _spot(1.6))
	eye.occlusion_mask = 1
	eye.detection_range = 22.0
	eye.target_detected.connect(_paint.bind(index, ALARMED).unbind(1))
	eye.target_lost.connect(_paint.bind(index, CALM).unbind(1))
	_figures.set_instance_color(index, CALM)
	add_child(eye)
	_eyes.append(eye)


func _paint(index: int, color: Color) -> void:
	_detections += int(color == ALARMED)
	_figures.set_instance_color(index, color)


func _play() -> void:
	for place: Vector3 in [Vector3(8, 0, -6), Vector3(-4, 0, -8)]:
		await ($Player as Player).walk_to(place, 3.0)
		_hud.report(_hud.status.replace("\n", ": "))
		_accelerator.enabled = false
	_hud.report("seen %d times" % _detections if _detections > 0 else "unnoticed")
	_hud.finish(["accelerator on", "accelerator off", "seen "])
