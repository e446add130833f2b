extends Node2D
## A lance that pierces, a frost that slows and a club that knocks back. A timer fires each.

## A weapon has had its special effect on some enemy.
signal struck(deed: String)

const Kind := preload("kind.gd")
const LANCE_LENGTH := 420.0
const LANCE_WIDTH := 14.0
const FROST_RADIUS := 150.0
const CLUB_RADIUS := 70.0

var kinds: Array[Kind] = []
var facing := Vector2.RIGHT

var _lance_way := Vector2.RIGHT
## How much of each weapon's picture is left, from 1 as it fires to 0.
var _lance := 0.0
var _frost := 0.0
var _club := 0.0


func _physics_process(delta: float) -> void:
	_lance = maxf(_lance - 5.0 * delta, 0.0)
	_frost = maxf(_frost - 1.5 * delta, 0.0)
	_club = maxf(_club - 4.0 * delta, 0.0)
	queue_redraw()


func _draw() -> void:
	draw_circle(Vector2.ZERO, FROST_RADIUS, Color(0.6, 0.85, 1, 0.3 * _frost))
	draw_circle(facing * CLUB_RADIUS / 2, CLUB_RADIUS, Color(1, 0.6, 0.3, 0.5 * _club))
	draw_line(Vector2.ZERO, _lance_way * LANCE_LENGTH, Color(1, 0.9, 0.5, _lance), LANCE_WIDTH)


func _throw_lance() -> void:
	_lance = 1.0
	_lance_way = _lance_way.rotated(2.4)
	var tip := global_position + _lance_way * LANCE_LENGTH
	for kind in kinds:
		var ids := kind.intersect_segment(global_position, tip, LANCE_WIDTH)
		kind.hurt(ids, 2.0)
		if ids.size() > 1:
			struck.emit("the lance pierces")


func _spread_frost() -> void:
	_frost = 1.0
	for kind in kinds:
		var ids := kind.get_members_in(global_position, FROST_RADIUS)
		kind.chill(ids, 2.0)
		if ids:
			struck.emit("the frost slows")


func _swing_club() -> void:
	_club = 1.0
	for kind in kinds:
		var ids := kind.get_members_in(global_position + facing * CLUB_RADIUS / 2, CLUB_RADIUS)
		kind.push_members(ids, facing * 600.0)
		kind.hurt(ids, 1.0)
		if ids:
			struck.emit("the club knocks back")
