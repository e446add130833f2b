extends "../shared/stealth.gd"

const Player := preload("player.gd")
const WAYS: Array[String] = ["walks", "jumps", "drops", "climbs", "takes a ladder"]
## Pixels that a single jump does not rise.
const TOO_HIGH := 110.0

@onready var _player: Player = $Player
@onready var _pilot: PlatformerAgent2D = $Player/Pilot


func _ready() -> void:
	_player.grabbed_ledge.connect(_hud.report.bind("grabbed a ledge"))
	for guard in $Guards.get_children():
		var agent: PlatformerAgent2D = guard.get_node("PlatformerAgent2D")
		agent.link_entered.connect(_tell_of_link.bind(guard).unbind(2))
	($Spikes as Area2D).body_entered.connect(_on_spikes_entered)
	($Alley/Cat/Agent as PlatformerAgent2D).link_entered.connect(_tell_of_cat)
	super()


func _on_spikes_entered(body: CharacterBody2D) -> void:
	_hud.report("%s treads on the spikes" % body.name)
	body.velocity.y = -Player.JUMP_VELOCITY


func _tell_of_cat(kind: PursuitPath2D.LinkKind, from: Vector2, to: Vector2) -> void:
	if kind == PursuitPath2D.LinkKind.JUMP and from.y - to.y > TOO_HIGH:
		_hud.report("the cat jumps twice")


func _tell_of_link(kind: PursuitPath2D.LinkKind, guard: Node) -> void:
	_hud.report("%s %s" % [guard.name, WAYS[kind]])


func _stone_landing() -> Vector2:
	var map: PlatformerMap2D = $PlatformerMap2D
	var ahead := ($Player/Figure as Node2D).scale.x * 300.0
	return map.get_closest_point(_player.position + Vector2(ahead, 0)) + Vector2.UP * 8.0


func _noise_radius() -> float:
	return 290.0


func _run_to(place: Vector2) -> void:
	_pilot.target_position = place
	await _pilot.target_reached
	_pilot.stop()


func _play() -> void:
	_throw(Vector2(230, 660))
	await _hud.until_told(["Street: INVESTIGATE", "Roof: CHASE"])
	await _run_to(Vector2(950, 384))
	await _hud.until_told(["Roof: CHASE", "Roof jumps"], 3.0)
	await _run_to(Vector2(1100, 672))
	_player.forced = Vector2(1, -1)
	await _hud.until_told(["grabbed a ledge"], 3.0)
	_player.forced = Vector2.ZERO
	await _run_to(Vector2(1230, 544))
	var story: Array[String] = ["Street: INVESTIGATE", "Roof: CHASE", "Roof jumps"]
	story.append_array(["Roof takes a ladder", "Roof: SEARCH"])
	await _hud.until_told(story)
	for event: String in ["grabbed a ledge", "the cat jumps twice"]:
		if not _hud.has_told([event]):
			story.append(event)
	if ($Bat as Node2D).position.distance_to(_player.position) < 150.0:
		_hud.report("the bat has caught up")
	story.append("the bat has caught up")
	_hud.finish(story)
