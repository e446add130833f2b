extends "../shared/stealth.gd"

const Figure := preload("../shared/figure.gd")
const Player := preload("../shared/player_3d.gd")

@onready var _player: Player = $Player


func _ready() -> void:
	# The ready guard comes as a capsule, for a game to replace.
	for guard: Node in [$Guards/West, $Guards/East]:
		guard.get_node("Model").queue_free()
		guard.add_child(Figure.new())
	super()


func _stone_landing() -> Vector3:
	return _player.position - _player.basis.z * 9.0


func _noise_radius() -> float:
	return 11.0


func _play() -> void:
	_player.crouching = true
	# The bake takes wall-clock time, so the story waits for it.
	$Guards.process_mode = PROCESS_MODE_DISABLED
	await ($PursuitMap as PursuitMap).baked
	$Guards.process_mode = PROCESS_MODE_INHERIT
	await _hide_and_distract(Vector3(14, 0, -11))
	_player.crouching = false
	await _player.walk_to(Vector3(4, 0, 8))
	await _player.walk_to(Vector3(0, 0, 1))
	await _be_caught_out()
	for place: Vector3 in [Vector3(-2, 0, 3), Vector3(-15.5, 0, 3), Vector3(-17, 0, 13)]:
		await _player.walk_to(place)
	_player.crouching = true
	await _be_given_up_on()
