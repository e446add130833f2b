extends "desk.gd"

const Api := preload("res://support/api.gd")
const WATCHMAN := """extends Node3D

func _ready():
	var seen = await $FovDetector.target_detected
	FileAccess.open("res://played.txt", FileAccess.WRITE).store_string(seen.name)
	get_tree().quit()
"""


func test_no_node_leaves_anything_in_the_scene():
	await new_scene("untouched", Node3D.new())
	block(Vector3(9, 1, 9), Vector3.DOWN)
	var nodes = Api.classes().filter(func(name): return ClassDB.is_parent_class(name, "Node"))
	for name in nodes:
		await select(place(ClassDB.instantiate(name), {name = name}))
		await ticks(8)
	await save()
	var state = ResourceLoader.load(scene.scene_file_path, "", 0).get_state()
	same(state.get_node_count(), nodes.size() + 2)
	for index in range(2, state.get_node_count()):
		same(state.get_node_property_count(index), 0, state.get_node_name(index))


func test_a_group_is_known_from_another_scene():
	await new_scene("lookout", Node3D.new())
	var eye = place(FovDetector.new(), {target_group = &"smugglers"})
	contains(eye.get_setup_warnings()[0], 'There is no group "smugglers"')
	await save()
	await new_scene("smuggler", Node3D.new())
	scene.add_to_group("smugglers", true)
	await save()
	EditorInterface.open_scene_from_path("res://lookout.tscn")
	await frames()
	same(get_tree().get_nodes_in_group("smugglers"), [])
	check(eye.is_inside_tree())
	await until(func(): return eye.get_setup_warnings().is_empty(), PATIENCE, "the warning's end")


func test_a_scene_plays():
	FileAccess.open("res://watchman.gd", FileAccess.WRITE).store_string(WATCHMAN)
	await new_scene("played", Node3D.new())
	await create("FovDetector")
	place(Node3D.new(), {name = "Thief", position = Vector3.FORWARD}).add_to_group("player", true)
	scene.set_script(load("res://watchman.gd"))
	await save()
	await press(KEY_F6)
	var verdict = func(): return FileAccess.file_exists("res://played.txt")
	await until(verdict, PATIENCE, "a sighting in the game")
	await until(func(): return not EditorInterface.is_playing_scene(), PATIENCE, "the game's end")
	same(FileAccess.get_file_as_string("res://played.txt"), "Thief")
