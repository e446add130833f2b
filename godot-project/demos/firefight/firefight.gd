extends Node3D
## The player and a companion against a squad. No script here decides where anyone goes.

const Controls := preload("../shared/controls.gd")
const Hud := preload("../shared/hud.gd")
const Player := preload("player.gd")
const Soldier := preload("soldier.gd")
## What a scripted fight has to report, in this order.
const STORY: Array[String] = [
	"Companion: FOLLOW", "CHASE", "ATTACK", "EVADE", "You have won", "Companion: FOLLOW"
]
## Seconds after which a scripted fight has gone on for too long.
const TIME_LIMIT := 150.0
## Where the scripted player makes its stand.
const STAND := Vector3(-0.5, 0, 14.5)

var _outcome := ""

@onready var _hud: Hud = $Hud
@onready var _player: Player = $Player


func _enter_tree() -> void:
	ProwlServer.set_relation("rebels", "guards", ProwlServer.HOSTILE)
	if Controls.is_scripted():
		ProwlServer.deterministic = true
		seed(1)


func _ready() -> void:
	for soldier: Soldier in $Squad.get_children() + [$Companion]:
		_narrate(soldier)
	if Controls.is_scripted():
		_play()


func _physics_process(_delta: float) -> void:
	var left := _enemies().size()
	if not _outcome and (left == 0 or _player.health <= 0.0):
		_outcome = "You have won" if left == 0 else "You are down"
		_hud.report(_outcome)
	var score := "Health %d    Enemies %d" % [ceili(_player.health), left]
	_hud.status = _outcome + ". Enter starts again" if _outcome else score


func _unhandled_key_input(event: InputEvent) -> void:
	if _outcome and Controls.is_press(event, KEY_ENTER):
		get_tree().reload_current_scene()


func _enemies() -> Array[Node]:
	return $Squad.get_children().filter(func(one: Soldier) -> bool: return one.health > 0.0)


func _narrate(soldier: Soldier) -> void:
	var modes := ClassDB.class_get_enum_constants("ProwlGuard", "Mode")
	var say := func(mode: int) -> void: _hud.report("%s: %s" % [soldier.name, modes[mode]])
	soldier.mode_changed.connect(say)


func _wait(seconds: float) -> void:
	await get_tree().create_timer(seconds, true, true).timeout


## The scripted player snipes at the squad, and holds a low wall while that advances.
func _play() -> void:
	get_tree().create_timer(TIME_LIMIT, true, true).timeout.connect(_finish)
	await _player.walk_to(STAND)
	await _wait(1.5)
	var volley := 0
	while not _outcome:
		volley += 1
		await _dodge_grenade()
		var enemies := _enemies()
		enemies.sort_custom(func(a: Node3D, b: Node3D) -> bool: return _gap(a) < _gap(b))
		var in_sight := enemies.filter(_player.has_line_to)
		if volley % 6 == 0 and enemies and _gap(enemies[0]) < Player.THROW_RANGE:
			_player.throw_grenade((enemies[0] as Node3D).position)
		_player.crouching = in_sight.is_empty() and volley % 2 == 0
		if in_sight:
			_player.shoot_at((in_sight[0] as Soldier).chest())
		await _wait(0.9)
	# The companion may first go to look where it last heard a shot.
	await _hud.until_told(STORY)
	_finish()


func _dodge_grenade() -> void:
	var grenade: Node3D = get_tree().get_first_node_in_group(&"grenades")
	if grenade and _gap(grenade) < 5.0:
		_player.crouching = false
		await _player.walk_to(STAND + Vector3(-3, 0, 5.5))
		await _wait(1.0)
		await _player.walk_to(STAND)


func _gap(node: Node3D) -> float:
	return node.position.distance_to(_player.position)


func _finish() -> void:
	_hud.finish(STORY)
