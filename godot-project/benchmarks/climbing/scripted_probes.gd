extends Node3D
## The queries that the two nodes make at a plain ledge and on open vines, in GDScript.

const LIMBS: Array[Vector3] = [
	Vector3(-0.3, 1.6, 0), Vector3(0.3, 1.6, 0), Vector3(-0.2, 0.2, 0), Vector3(0.2, 0.2, 0)
]

var _ray := PhysicsRayQueryParameters3D.new()
var _capsules: Array[PhysicsShapeQueryParameters3D] = []
var _space: PhysicsDirectSpaceState3D


func _init() -> void:
	for size: Vector2 in [Vector2(0.3, 1.76), Vector2(0.27, 2.4), Vector2(0.27, 1.76)]:
		var capsule := CapsuleShape3D.new()
		capsule.radius = size.x
		capsule.height = size.y
		_capsules.append(PhysicsShapeQueryParameters3D.new())
		_capsules[-1].shape = capsule


func find_ledge() -> Dictionary:
	_space = get_world_3d().direct_space_state
	var feet := global_position
	var start := feet + Vector3.UP * 0.45
	var wall := _cast(start, start - global_basis.z * 0.8)
	if wall.is_empty() or absf(wall.normal.y) > 0.5:
		return {}
	var inward: Vector3 = -wall.normal.slide(Vector3.UP).normalized()
	var sky := start + Vector3.UP * 2.25
	var over_wall: Vector3 = wall.position + Vector3.UP * 2.25
	if _cast(start, sky) or _cast(sky, over_wall + inward * 0.6):
		return {}
	var top := _flattest(over_wall, inward)
	if (
		top.is_empty()
		or top.normal.y < 0.866
		or top.position.y > feet.y + 2.2
		or top.position.y < feet.y + 0.5
	):
		return {}
	var below_top: Vector3 = top.position + Vector3.DOWN * 0.02
	var lip := _cast(below_top - inward * 0.5, below_top)
	var above := over_wall + inward * 0.32
	var stand: Vector3 = _cast(above, above + Vector3.DOWN * 2.7).get("position", top.position)
	var outside := stand - inward * 0.66
	_capsules[0].transform.origin = stand + Vector3.UP * 0.92
	_capsules[1].transform.origin = outside + Vector3.UP * 0.6
	_capsules[2].transform.origin = outside + Vector3.UP * 0.92
	_capsules[2].motion = inward * 0.66
	if (
		_space.intersect_shape(_capsules[0], 1)
		or _space.intersect_shape(_capsules[1], 1)
		or _space.cast_motion(_capsules[2])[0] < 1.0
	):
		return {}
	var pose := Transform3D(Basis.looking_at(inward), stand)
	return {height = top.position.y - feet.y, wall = wall, top = top, lip = lip, stand = pose}


func resolve_move(input: Vector2, delta: float) -> Vector3:
	_space = get_world_3d().direct_space_state
	var pose := global_transform
	var step := (pose.basis.x * input.x + pose.basis.y * input.y).limit_length() * 1.5 * delta
	var places: Array[Vector3] = []
	var lead := 0
	for limb in LIMBS:
		if signf(limb.x) * signf(input.x) + signf(limb.y - 1.0) * signf(input.y) >= 0.0:
			var place := pose * limb + step
			var grip := _cast(place, place - pose.basis.z * 0.9)
			if grip.is_empty() or not grip.collider.is_in_group(&"climbable"):
				return Vector3.ZERO
			places.append(place)
			if (place - places[lead]).dot(step) > 1e-5:
				lead = places.size() - 1
	for index in places.size():
		if _cast(places[lead] - step if index == lead else places[lead], places[index]):
			return Vector3.ZERO
	return step


func _cast(from: Vector3, to: Vector3) -> Dictionary:
	_ray.from = from
	_ray.to = to
	return _space.intersect_ray(_ray)


func _flattest(over_wall: Vector3, inward: Vector3) -> Dictionary:
	var best := {}
	var first := {}
	for index in 12:
		var from := over_wall + inward * (0.015 + index * 0.05)
		var hit := _cast(from, from + Vector3.DOWN * 2.69)
		if hit.is_empty():
			break
		if (
			first.is_empty()
			or hit.normal.dot(first.normal) < 0.996
			or absf((hit.position - first.position).dot(first.normal)) > 0.02
		):
			first = hit
		elif best.is_empty() or first.normal.y > best.normal.y + 1e-3:
			best = first
	return best
