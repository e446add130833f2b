extends PursuitHorde2D
## One kind of enemy. Its members come in from beyond the screen's edge.

## The nearest and the furthest that a member appears from the player.
const RING := Vector2(760, 1050)
## The size of the circle behind the ring in which a member counts as left behind.
const STRAGGLE_RADIUS := 700.0
const FLASH := Color(4, 4, 4)
const FROZEN := Color(0.55, 0.9, 2.5)
const SPAWNS_A_TICK := 200

## This kind's share of all enemies.
@export var share := 0.5

var _rng := RandomNumberGenerator.new()
## The members who are slowed, as a set.
var _chilled := {}


func _ready() -> void:
	_rng.seed = hash(name)


## Adds or takes members until the kind has its share of `total`, and brings stragglers forward.
func keep_up(total: int) -> void:
	var missing := roundi(total * share) - get_count()
	for index in mini(missing, SPAWNS_A_TICK):
		spawn(_spot())
	if missing < 0:
		for id in get_ids().slice(maxi(missing, -SPAWNS_A_TICK)):
			despawn(id)
	var player := targets[0] as CharacterBody2D
	if player.velocity:
		var behind := player.position - player.velocity.normalized() * (RING.y + STRAGGLE_RADIUS)
		for id in get_members_in(behind, STRAGGLE_RADIUS).slice(0, SPAWNS_A_TICK):
			set_member_position(id, _spot())


func hurt(ids: PackedInt64Array, amount: float) -> void:
	damage_members(ids, amount)
	for id in ids:
		set_member_color(id, FLASH)
	create_tween().tween_callback(_end_flash.bind(ids)).set_delay(0.1)


func chill(ids: PackedInt64Array, seconds: float) -> void:
	for id in ids:
		_chilled[id] = true
		set_member_speed_scale(id, 0.2)
		set_member_color(id, FROZEN)
	create_tween().tween_callback(_thaw.bind(ids)).set_delay(seconds)


func _end_flash(ids: PackedInt64Array) -> void:
	for id in ids:
		set_member_color(id, FROZEN if id in _chilled else Color.WHITE)


func _thaw(ids: PackedInt64Array) -> void:
	for id in ids:
		_chilled.erase(id)
		set_member_speed_scale(id, 1.0)
		set_member_color(id, Color.WHITE)


func _spot() -> Vector2:
	var way := Vector2.from_angle(_rng.randf() * TAU)
	return targets[0].position + way * _rng.randf_range(RING.x, RING.y)
