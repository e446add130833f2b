extends RefCounted
## Makes random values of the types that Prowl's properties and methods take: mostly ordinary ones,
## and now and then the most extreme.

const NAMES := [&"", &"player", &"guards", &"brass", &"mud"]
const EXTREMES := [0.0, -1.0, 1e-9, 1e4, 1e9, 1e30, -1e30, INF, -INF, NAN]

var rng: RandomNumberGenerator
var metre := 1.0
## Gives a random node of a class, or null.
var node_of_class: Callable


func pick(list):
	return list[rng.randi() % list.size()]


func number():
	if rng.randf() < 0.1:
		return pick(EXTREMES)
	return rng.randf() * pick([1.0, 4.0, 10.0 * metre])


func coordinate(unit):
	return pick(EXTREMES) if rng.randf() < 0.02 else rng.randf_range(-10, 10) * unit


func vector2():
	return Vector2(coordinate(32.0), coordinate(8.0))


func vector3():
	return Vector3(coordinate(1.0), coordinate(0.1), coordinate(0.4))


## `info` is an entry of a property list, or an argument of a method.
func value_for(info):
	var makers = {
		TYPE_NIL: func(): return pick([vector2(), vector3(), null, 1, "text"]),
		TYPE_BOOL: func(): return rng.randf() < 0.6,
		TYPE_INT: func(): return pick([0, 1, 2, 3, 4, 6, 9, -1, 300, 1 << 40]),
		TYPE_FLOAT: number,
		TYPE_STRING: func(): return String(pick(NAMES)),
		TYPE_STRING_NAME: pick.bind(NAMES),
		TYPE_VECTOR2: vector2,
		TYPE_VECTOR3: vector3,
		TYPE_COLOR: func(): return Color(number(), number(), number(), number()),
		TYPE_RECT2: func(): return Rect2(vector2(), vector2()),
		TYPE_AABB: func(): return AABB(vector3(), vector3()),
		TYPE_DICTIONARY: func(): return {pick(NAMES): pick([number(), "text"])},
		TYPE_PACKED_BYTE_ARRAY: func(): return PackedByteArray(_several(rng.randi)),
		TYPE_PACKED_INT64_ARRAY: func(): return PackedInt64Array(_several(pick.bind([0, 1, -1]))),
		TYPE_PACKED_VECTOR2_ARRAY: func(): return PackedVector2Array(_several(vector2)),
		TYPE_PACKED_VECTOR3_ARRAY: func(): return PackedVector3Array(_several(vector3)),
		TYPE_ARRAY: _array.bind(info),
		TYPE_OBJECT: _object.bind(info["class_name"]),
	}
	return makers[info.type].call()


func _several(maker):
	return range(rng.randi() % 4).map(func(_index): return maker.call())


func _array(info):
	var element = info.hint_string.get_slice(":", 1) if ":" in info.hint_string else info.hint_string
	if ClassDB.class_exists(element):
		return _several(_object.bind(element))
	return _several(pick.bind(NAMES))


func _object(kind):
	if rng.randf() < 0.15:
		return null
	if ClassDB.is_parent_class(kind, "Resource"):
		return ClassDB.instantiate(kind) if ClassDB.can_instantiate(kind) else null
	return node_of_class.call(kind)
