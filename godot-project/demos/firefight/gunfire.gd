extends RefCounted
## Shots that hit at once, with a tracer and a bang.

const Parts := preload("../shared/parts.gd")
const RANGE := 60.0
## Metres at which a shot is heard.
const LOUDNESS := 25.0


## What a shot from a character's chest toward a point would hit.
static func trace(shooter: CharacterBody3D, point: Vector3) -> Dictionary:
	var muzzle: Vector3 = shooter.call(&"chest")
	var end := muzzle + muzzle.direction_to(point) * RANGE
	var ray := PhysicsRayQueryParameters3D.create(muzzle, end)
	ray.exclude = [shooter.get_rid()]
	return shooter.get_world_3d().direct_space_state.intersect_ray(ray).merged({position = end})


static func shoot(shooter: CharacterBody3D, point: Vector3, spread: float) -> void:
	var muzzle: Vector3 = shooter.call(&"chest")
	var hit := trace(shooter, muzzle + (point - muzzle).rotated(Vector3.UP, randfn(0.0, spread)))
	var victim: Node = hit.get("collider")
	if victim is CharacterBody3D and team_of(victim) != team_of(shooter):
		victim.call(&"take_hit", shooter, 1.0)
	ProwlServer.make_noise(shooter, LOUDNESS, &"gunshot")
	var is_rebel := team_of(shooter) == &"rebels"
	_show_tracer(
		shooter.get_parent(), muzzle, hit.position, Color("9dffd4" if is_rebel else "ffd166")
	)


static func team_of(character: Node) -> StringName:
	return (character.get_node("PerceptionTarget") as PerceptionTarget).team


static func _show_tracer(level: Node3D, from: Vector3, to: Vector3, color: Color) -> void:
	var streak := BoxMesh.new()
	streak.size = Vector3(0.06, 0.06, from.distance_to(to))
	var tracer := Parts.add_glowing(level, streak, color, from.lerp(to, 0.5))
	tracer.look_at(to)
	tracer.create_tween().tween_callback(tracer.queue_free).set_delay(0.12)
