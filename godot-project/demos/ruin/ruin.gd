extends Node3D
## Drones hunt the player through a ruin, and an eel keeps pace in its moat.

const Controls := preload("../shared/controls.gd")
const Hud := preload("../shared/hud.gd")
const Narrator := preload("../shared/narrator.gd")
const Parts := preload("../shared/parts.gd")
const Player := preload("../shared/player_3d.gd")
## The space under the chapel's roof.
const CHAPEL := AABB(Vector3(-10, 0, -10), Vector3(9, 3.5, 7))

var _indoors := {}

@onready var _hud: Hud = $Hud
@onready var _player: Player = $Player
@onready var _eel: CharacterBody3D = $Eel
@onready var _start := _player.position


func _enter_tree() -> void:
	ProwlServer.deterministic = Controls.is_scripted()


func _ready() -> void:
	for drone in $Drones.get_children():
		Narrator.follow(drone, _hud)
	for water: PursuitTerrain in $Moat.get_children():
		var surface := PlaneMesh.new()
		surface.size = Vector2(water.size.x, water.size.z)
		Parts.add_glowing(water, surface, Color("2f7fa880"), Vector3.UP * water.size.y / 2.0)
	for joint in 6:
		var segment := Parts.capsule(0.3 - 0.04 * joint, 0.8)
		Parts.add(_eel, segment, Color("c9e265"), Vector3.BACK * 0.4 * joint).rotate_x(PI / 2.0)
	if Controls.is_scripted():
		_play()


func _physics_process(_delta: float) -> void:
	if _player.position.y < -2.0:
		_hud.report("The eel has you")
		_player.position = _start
	for drone: Node3D in $Drones.get_children():
		var is_inside := CHAPEL.has_point(drone.position)
		if is_inside and not _indoors.get(drone):
			_hud.report("%s flies into the chapel" % drone.name)
		_indoors[drone] = is_inside
	$Roof.visible = not CHAPEL.grow(0.3).has_point(_player.position)


## The scripted player crosses the bridge, is seen in the yard, and runs into the chapel.
func _play() -> void:
	var eel_start := _eel.position
	await _player.walk_to(Vector3(0, 0, 3))
	await _hud.until_told(["CHASE"])
	# Later the eel turns back along the moat, as the player runs north.
	var has_followed := _eel.position.distance_to(eel_start) > 10.0
	for place: Vector3 in [Vector3(-3, 0, -1), Vector3(-3, 0, -5), Vector3(-8, 0, -7)]:
		await _player.walk_to(place)
	var story: Array[String] = ["CHASE", "flies into the chapel", "ATTACK"]
	await _hud.until_told(story)
	if has_followed and _eel.position.y < -0.5:
		_hud.report("The eel has followed")
	story.append("The eel has followed")
	_hud.finish(story)
