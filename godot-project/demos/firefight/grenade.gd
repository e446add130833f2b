extends Node3D
## A grenade, which is lobbed over cover and is a danger to guards from when it lands.

const Parts := preload("../shared/parts.gd")
## Metres that the blast reaches, and that a grenade can be thrown.
const RADIUS := 4.0
const RANGE := 18.0
const FLIGHT_TIME := 0.8
const FUSE := 2.0
const DAMAGE := 6.0
## Seconds for which the blast pins down those who are within twice its radius.
const SHOCK_TIME := 1.5

var _thrower: Node3D


func throw(thrower: Node3D, place: Vector3) -> void:
	_thrower = thrower
	add_to_group(&"grenades")
	thrower.get_tree().current_scene.add_child(self)
	Parts.add_glowing(self, Parts.capsule(0.14, 0.34), Color("ff5a3d"), Vector3.ZERO)
	var from: Vector3 = thrower.call(&"chest")
	position = from
	var steps := create_tween().set_process_mode(Tween.TWEEN_PROCESS_PHYSICS)
	steps.tween_method(_fly.bind(from, _landing_place(place)), 0.0, 1.0, FLIGHT_TIME)
	steps.tween_callback(_land)
	steps.tween_callback(_explode).set_delay(FUSE)
	steps.tween_callback(queue_free).set_delay(0.2)


## A grenade that is thrown at a wall or a crate drops beside it.
func _landing_place(place: Vector3) -> Vector3:
	var map: PursuitMap = get_parent().get_node("PursuitMap")
	var way := map.find_path(_thrower.global_position, Vector3(place.x, 0.0, place.z)).points
	return (way[-1] if way else place) + Vector3.UP * 0.15


func _fly(share: float, from: Vector3, to: Vector3) -> void:
	position = from.lerp(to, share) + Vector3.UP * 14.0 * share * (1.0 - share)


func _land() -> void:
	ProwlServer.make_danger(self, RADIUS, FUSE)
	var disc := Parts.cone(RADIUS, RADIUS, 0.02, 40)
	Parts.add_glowing(self, disc, Color("ff5a3d40"), Vector3.DOWN * 0.1)


func _explode() -> void:
	Parts.add_glowing(
		self, Parts.capsule(RADIUS * 0.7, RADIUS * 1.4), Color("ffd166b0"), Vector3.ZERO
	)
	ProwlServer.make_noise(_thrower, 40.0, &"blast")
	for fighter: CharacterBody3D in get_tree().get_nodes_in_group(&"fighters"):
		var distance := fighter.global_position.distance_to(position)
		var ray := PhysicsRayQueryParameters3D.create(
			position + Vector3.UP * 0.3, fighter.call(&"chest"), 1
		)
		if distance < RADIUS and not get_world_3d().direct_space_state.intersect_ray(ray):
			fighter.call(&"take_hit", _thrower, DAMAGE)
		if distance < 2.0 * RADIUS and fighter.has_node("ProwlGuard"):
			(fighter.get_node("ProwlGuard") as ProwlGuard).suppress(SHOCK_TIME)
