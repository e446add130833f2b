extends "../support/views.gd"
## Scenes that instance or inherit a ready guard keep the values on it and on its children.
## The scenes in `stored` hold only what a scene of release 0.2.0 could, and are never to change.

const SETTINGS := ["role", "walk_speed", "run_speed", "look_time", "search_time", "squad"]


func _open():
	var view = {"3D": "3d", "above": "2d", "side": "side"}[variant]
	level = load("res://tests/guards/stored/level_%s.tscn" % view).instantiate()


## Checks what the guard's mind goes by, and that the guard's exports read the same.
func _check_values(title, expected):
	var body = level.get_node(title)
	same(SETTINGS.map(body.get_node("ProwlGuard").get), expected, title + "'s mind")
	same(SETTINGS.map(body.get), expected, title)


func _check_level():
	add_child(level)
	var walk = 1.5 if is_3d else 60.0
	_check_values("Plain", [ProwlGuard.MELEE, walk, 3.5 if is_3d else 150.0, 1.5, 12.0, null])
	_check_values("Inherited", [ProwlGuard.MELEE, walk, 7.0, 4.0, 9.0, null])
	for title in ["OnGuard", "OnChildren"]:
		_check_values(title, [ProwlGuard.RANGED, 2.0, 5.0, 3.0, 30.0, level.get_node("Squad")])
		same(level.get_node(title + "/ProwlGuard").route, level.get_node("Round"), title)
		same(part(level.get_node(title), "FovDetector").team, &"red", title)
	same(level.get_node("Rooted/ProwlGuard").walk_speed, 0.001, "a speed of 0")
	level.free()


func test_a_stored_level_opens_whole():
	_open()
	_check_level()


func test_a_duplicate_of_it_is_whole():
	_open()
	var original = level
	level = original.duplicate()
	original.free()
	_check_level()


## Godot then sets each guard's exports before it makes the guard's children.
func test_it_is_whole_with_its_guards_made_local():
	_open()
	for node in level.find_children("*", "", true, false):
		node.scene_file_path = ""
		node.owner = level
	var packed = PackedScene.new()
	packed.pack(level)
	level.free()
	level = packed.instantiate()
	_check_level()
