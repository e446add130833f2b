extends "../shared/stealth.gd"

const Player := preload("player_2d.gd")

@onready var _player: Player = $Player


func _ready() -> void:
	super()
	for body: CanvasItem in [$Guards/West/Body, $Guards/East/Body]:
		body.hide()


func _stone_landing() -> Vector2:
	return _player.position + _player.transform.x * 300.0


func _noise_radius() -> float:
	return 350.0


func _play() -> void:
	await _hide_and_distract(Vector2(1150, 90))
	await _player.walk_to(Vector2(760, 600))
	await _player.walk_to(Vector2(640, 380))
	await _be_caught_out()
	for place: Vector2 in [Vector2(720, 470), Vector2(860, 640), Vector2(1215, 660)]:
		await _player.walk_to(place)
	await _be_given_up_on()
