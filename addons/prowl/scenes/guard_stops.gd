extends ProwlRoute
## A route with a waypoint at each of a list of global places.

var _places: Variant


## Takes a `PackedVector2Array` or a `PackedVector3Array`.
func follow(places: Variant) -> void:
	if places == _places:
		return
	var list: Array = type_convert(places, TYPE_ARRAY)
	_places = type_convert(list, typeof(places))
	for old in get_children():
		remove_child(old)
		old.queue_free()
	for place: Variant in list:
		var waypoint: Node = ClassDB.instantiate("ProwlWaypoint" + ("2D" if place is Vector2 else ""))
		waypoint.set(&"position", place)
		add_child(waypoint)
