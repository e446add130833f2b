extends RefCounted
## Seeded ledges whose right answer is known. The face is at z = 0, and the top runs toward -Z.

enum Kind { CLIMBABLE, TOO_HIGH, TOO_STEEP, NO_ROOM }

const DEPTH := 1.8
const COLUMNS := 13

var kind: Kind
## Of the top, just past the rim.
var height: float
var rim: String
var shape: Shape3D

var _rng: RandomNumberGenerator
## Tangents of the top's slope, away from the face and along it.
var _rise := 0.0
var _lean := 0.0
var _rim_width: float


func _init(rng, new_kind):
	_rng = rng
	kind = new_kind
	rim = ["bevelled", "bevelled", "rounded", "rough"][rng.randi() % 4]
	height = rng.randf_range(2.24, 3.0) if kind == Kind.TOO_HIGH else rng.randf_range(0.56, 2.14)
	_rim_width = rng.randf_range(0.01, 0.4)
	if kind == Kind.TOO_STEEP:
		var slope = tan(deg_to_rad(rng.randf_range(36, 55)))
		if rng.randf() < 0.5:
			_rise = slope
		else:
			_lean = slope
	elif rng.randf() < 0.3:
		_rise = tan(deg_to_rad(rng.randf_range(0, 12)))
	var rows = _profile().map(_row)
	if rim == "rough" or rng.randf() < 0.5:
		shape = ConcavePolygonShape3D.new()
		shape.set_faces(_faces(rows))
	else:
		shape = ConvexPolygonShape3D.new()
		shape.points = rows.map(func(row): return row[0]) + rows.map(func(row): return row[-1])


## The side view, as (depth, height) from the foot of the face over the top and down again.
func _profile():
	var points = [Vector2(0, -2)]
	var top_angle = atan(_rise)
	if rim == "rounded":
		var radius = minf(_rim_width, height - 0.15)
		var center = Vector2(radius, height - radius * cos(top_angle))
		for step in 9:
			var angle = lerpf(PI / 2, top_angle, step / 8.0)
			points.append(center + Vector2(-sin(angle), cos(angle)) * radius)
	else:
		var angle = _rng.randf_range(maxf(deg_to_rad(20), top_angle + 0.1), deg_to_rad(70))
		var width = minf(_rim_width, (height - 0.15) / tan(angle))
		points.append_array([Vector2(0, height - width * tan(angle)), Vector2(width, height)])
	while points[-1].x < DEPTH:
		points.append(points[-1] + Vector2(1, _rise) * (0.13 if rim == "rough" else DEPTH))
	points.append(Vector2(points[-1].x, -2))
	return points


func _row(point):
	var row = []
	for column in COLUMNS:
		var x = (column - 6) * 0.16
		var noise = Vector3.ZERO
		if rim == "rough" and point.y > 0:
			noise = Vector3(_rng.randf_range(-0.03, 0.03), _rng.randf_range(-0.015, 0.015), 0)
		row.append(Vector3(x, point.y + (x * _lean if point.y > 0 else 0.0), -point.x) + noise)
	return row


func _faces(rows):
	var faces = PackedVector3Array()
	for index in rows.size() - 1:
		var near = rows[index]
		var far = rows[index + 1]
		for column in COLUMNS - 1:
			faces.append_array([near[column], far[column], near[column + 1]])
			faces.append_array([near[column + 1], far[column], far[column + 1]])
	return faces
