extends RefCounted
## `find_cover` from the engine's navigation and rays. Its candidates are worked out beforehand,
## and it asks for a path only to those that the rays accept.

const SPACING := 0.4
const CELL := 6.0

var _cells := {}
var _map: RID
var _space: PhysicsDirectSpaceState3D
var _ray := PhysicsRayQueryParameters3D.new()


func _init(region: NavigationRegion3D) -> void:
	_map = region.get_navigation_map()
	_space = region.get_world_3d().direct_space_state
	var mesh := region.navigation_mesh
	var vertices := mesh.vertices
	var edges := {}
	for index in mesh.get_polygon_count():
		var corners := mesh.get_polygon(index)
		for corner in corners.size():
			var edge := Vector2i(corners[corner - 1], corners[corner])
			if not edges.erase(Vector2i(edge.y, edge.x)):
				edges[edge] = vertices[corners[corner - 2]]
	for edge: Vector2i in edges:
		_add_edge(vertices[edge.x], vertices[edge.y], edges[edge])


func find(from: Vector3, threat: Vector3, radius: float) -> Vector3:
	var near := []
	var low := Vector2i((Vector2(from.x - radius, from.z - radius) / CELL).floor())
	var high := Vector2i((Vector2(from.x + radius, from.z + radius) / CELL).floor())
	for x in range(low.x, high.x + 1):
		for z in range(low.y, high.y + 1):
			for entry: Array in _cells.get(Vector2i(x, z), []):
				var place: Vector3 = entry[0]
				var distance := from.distance_to(place)
				if distance <= radius and place.direction_to(threat).dot(entry[1]) > 0.1:
					near.append(Vector4(distance, place.x, place.y, place.z))
	near.sort()
	var best := Vector3.INF
	for entry: Vector4 in near:
		if entry.x >= radius:
			break
		var place := Vector3(entry.y, entry.z, entry.w)
		var length := _safe_walk(from, place, threat) if _shelters(place, threat) else INF
		if length < radius:
			best = place
			radius = length
	return best


func _add_edge(a: Vector3, b: Vector3, inside: Vector3) -> void:
	var outward := (b - a).cross(Vector3.UP).normalized()
	outward *= -signf(outward.dot(inside - a))
	var count := ceilf(a.distance_to(b) / SPACING)
	for step in int(count):
		var place := a.lerp(b, (step + 0.5) / count) * Vector3(1, 0, 1)
		var cell := Vector2i((Vector2(place.x, place.z) / CELL).floor())
		var entries: Array = _cells.get_or_add(cell, [])
		entries.append([place, outward])


func _hits(from: Vector3, to: Vector3) -> bool:
	_ray.from = from
	_ray.to = to
	return not _space.intersect_ray(_ray).is_empty()


func _shelters(place: Vector3, threat: Vector3) -> bool:
	var toward := place.direction_to(threat)
	var aside := toward.cross(Vector3.UP) * 0.38
	var shoulders := place + Vector3.UP * 1.44
	var middle := place + Vector3.UP * 0.9
	if not _hits(middle, middle + toward * 1.75):
		return false
	for part: Vector3 in [shoulders + aside, shoulders - aside]:
		if not _hits(part, part + toward * 3.5):
			return false
	var eye := threat + Vector3.UP * 1.62
	return _hits(eye, place + Vector3.UP * 1.8) and _hits(eye, place + Vector3.UP * 0.27)


## Infinite for a way that runs at the threat, or falls short.
func _safe_walk(from: Vector3, place: Vector3, threat: Vector3) -> float:
	var path := NavigationServer3D.map_get_path(_map, from, place, true)
	var kept := minf(from.distance_to(threat), 12.0) * 2.0 / 3.0
	var length := 0.0
	for index in range(1, path.size()):
		length += path[index - 1].distance_to(path[index])
		var nearest := Geometry3D.get_closest_point_to_segment(threat, path[index - 1], path[index])
		if nearest.distance_to(threat) < kept:
			return INF
	return length if path and (path[-1] * Vector3(1, 0, 1)).distance_to(place) < 0.2 else INF
