extends "../support/case.gd"
## The states and bakes in this folder were written by release 0.2.0 for rich_level.gd. Every later
## release has to load them whole, so they are never recorded again.

const RichLevel := preload("rich_level.gd")
const FOLDER := "res://tests/saved_0.2.0/"
const MAPS := {"Yard/Map": "bake_3d.res", "Above/Cellar/Map": "bake_2d.res"}
## A load changes these by design: a horde's count of ids, and the alert of a guard that is down.
const UNSTABLE := [
	"*.horde.era", "*Sleeper/AlertSystem.alert.since_stimulus", "*Sleeper/AlertSystem.alert.news"
]


func _enter_tree():
	ProwlServer.deterministic = true


## What a game can read of the state.
func _facts(level):
	var found = {}
	for node in level.find_children("*", "", true, false):
		var path = String(level.get_path_to(node))
		if node is ProwlGuard:
			found[path] = [node.get_mode(), node.is_cautious(), _name_of(node.get_target())]
		elif node is AlertSystem:
			found[path] = [node.current_state, node.suspicion_level, node.has_memory()]
		elif node is ProwlHidingSpot or node is ProwlHidingSpot2D:
			found[path] = _name_of(node.get_occupant())
		elif node is PursuitDoor or node is PursuitDoor2D:
			found[path] = [node.open, node.locked]
		elif node is PursuitHorde or node is PursuitHorde2D:
			found[path] = [Array(node.get_ids()), node.targets.size()]
	return found


func _name_of(node):
	return String(node.name) if node else ""


## Checks that `new` has all that `old` has. It may have more keys.
func _check_kept(old, new, path):
	if old is Dictionary and new is Dictionary:
		for key in old.keys().filter(_is_in_use.bind(old)):
			_check_kept(old[key], new.get(key), path + "." + key)
	elif old is Array and new is Array and old.size() == new.size():
		for index in old.size():
			_check_kept(old[index], new[index], "%s[%d]" % [path, index])
	elif path.ends_with(".cells"):
		same(_count_of_packed(new), old.size(), path)
	elif old is float and new is float and not UNSTABLE.any(path.match):
		near(new, old, 0.002, path)
	elif not UNSTABLE.any(path.match):
		same(var_to_str(new), var_to_str(old), path)


## Release 0.2.0 wrote these timers in every mode, although only some modes read them.
func _is_in_use(key, record):
	match key:
		"search_left":
			return record.mode == "search"
		"stage_time":
			return not record.mode in ["look", "go_home", "down", "manual"]
	return true


## Packed cells start with their count, seven bits to a byte.
func _count_of_packed(text):
	var bytes = Marshalls.base64_to_raw(text)
	return bytes[0] if bytes[0] < 128 else bytes[0] - 128 + bytes[1] * 128


func test_the_bakes_load_whole():
	var level = RichLevel.build()
	for path in MAPS:
		level.get_node(path).baked_data = load(FOLDER + MAPS[path])
	add_child(level)
	await ticks(60)
	for path in MAPS:
		var map = level.get_node(path)
		check(map.is_ready() and map.baked_data.get_tile_count() > 0, path)
		same(map.get_statistics().tiles_loaded, map.baked_data.get_tile_count(), path)
	var way = level.get_node("Yard/Map").find_path(Vector3(0, 0, -8), Vector3(21, 0, 8))
	same(way.status, PursuitPath.COMPLETE, "the path through the door and over the gap")
	way = level.get_node("Above/Cellar/Map").find_path(Vector2(120, -250), Vector2(120, 100))
	check(way.status == PursuitPath2D.COMPLETE and way.length > 400.0, "round the crate")


func test_a_fight_loads_whole():
	await _check_state(260)


func test_a_search_loads_whole():
	await _check_state(475)


func _check_state(tick):
	var bytes = FileAccess.get_file_as_bytes(FOLDER + "state_%d.json.gz" % tick)
	var text = bytes.decompress_dynamic(1 << 24, FileAccess.COMPRESSION_GZIP).get_string_from_utf8()
	var game = str_to_var(FileAccess.get_file_as_string(FOLDER + "game_%d.txt" % tick))
	var level = add(RichLevel.build())
	RichLevel.put_back(level, game.places)
	same(ProwlServer.load_state(level, text), OK, ProwlServer.get_load_error())
	_check_kept(game.facts, _facts(level), "facts")
	var again = JSON.parse_string(ProwlServer.save_state(level))
	_check_kept(JSON.parse_string(text).nodes, again.nodes, "nodes")
	for path in ["Yard/Jumper/Agent", "Yard/Rider/Agent", "Side/Roofs/Climber/Agent"]:
		await until(level.get_node(path).is_target_reached, 15, path)
	same(level.get_node("Yard/Sleeper/ProwlGuard").get_mode(), ProwlGuard.DOWN)
