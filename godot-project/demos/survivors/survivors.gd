extends Node2D
## A survivors game: three kinds of enemy close in on an endless field, and the weapons fire by
## themselves.

const Controls := preload("../shared/controls.gd")
const Hud := preload("../shared/hud.gd")
const Kind := preload("kind.gd")
const Weapons := preload("weapons.gd")
const SPEED := 150.0
const FULL_HEALTH := 100.0
const BODY_RADIUS := 16.0
## The health that each enemy who touches the player takes in a second.
const BITE := 1.0

@export var count := 2000

var _kinds: Array[Kind] = []
var _health := FULL_HEALTH
var _slain := 0
var _tick_ms := 0.0
var _scripted_way := Vector2.ZERO

@onready var _hud: Hud = $Hud
@onready var _player: CharacterBody2D = $Player
@onready var _weapons: Weapons = $Player/Weapons


func _ready() -> void:
	_kinds.assign($Enemies.get_children())
	_weapons.kinds = _kinds
	for kind in _kinds:
		kind.members_died.connect(_on_members_died)
	if Controls.is_scripted():
		_play()


func _physics_process(delta: float) -> void:
	var way := _scripted_way if Controls.is_scripted() else Controls.direction()
	_player.velocity = way * SPEED
	_player.move_and_slide()
	if way:
		_weapons.facing = way.normalized()
	var alive := 0
	for kind in _kinds:
		kind.keep_up(count)
		alive += kind.get_count()
		_health -= BITE * delta * kind.get_members_in(_player.position, BODY_RADIUS).size()
	if _health <= 0.0:
		_start_again()
	_tick_ms = lerpf(_tick_ms, Performance.get_custom_monitor("Prowl/tick_ms"), 0.05)
	var figures := [alive, _tick_ms, ceili(_health), _slain]
	_hud.status = "%d enemies in %.1f ms a tick\nHealth %d, %d slain" % figures


func _unhandled_key_input(event: InputEvent) -> void:
	if Controls.is_press(event, KEY_E):
		count = mini(count * 2, 128_000)
	elif Controls.is_press(event, KEY_Q):
		count = maxi(count >> 1, 250)


func _on_members_died(ids: PackedInt64Array, _positions: PackedVector2Array) -> void:
	_slain += ids.size()


func _start_again() -> void:
	_hud.report("overrun, with %d slain" % _slain)
	_health = FULL_HEALTH
	_slain = 0
	for kind in _kinds:
		kind.clear()


func _play() -> void:
	_weapons.struck.connect(_tell_once)
	await get_tree().create_timer(11.0, false, true).timeout
	_scripted_way = Vector2(1, 0.2).normalized()
	await get_tree().create_timer(16.0, false, true).timeout
	var is_followed := func(kind: Kind) -> bool:
		return not kind.get_members_in(_player.position, 400.0).is_empty()
	if _player.position.x > 1500.0 and _kinds.all(is_followed):
		_hud.report("they have followed far afield")
	var deeds: Array[String] = ["the lance pierces", "the frost slows", "the club knocks back"]
	if deeds.all(func(deed: String) -> bool: return _hud.has_told([deed])) and _slain > 0:
		_hud.report("every weapon has worked")
	_hud.finish(["they have followed", "every weapon has worked"])


func _tell_once(deed: String) -> void:
	if not _hud.has_told([deed]):
		_hud.report(deed)
