extends "../support/chase.gd"
## ProwlServer.deterministic and random_seed.

const Hunt := preload("hunt.gd")


func _story(way, delay = 0):
	var hunt = add(Hunt.new(way))
	await hunt.play(delay)
	var story = hunt.story.duplicate()
	await ticks()
	hunt.free()
	await ticks(3)
	return story


func _same_story(told, expected, what):
	var at_odds = range(mini(told.size(), expected.size())).filter(
		func(line): return told[line] != expected[line]
	)
	same(at_odds.slice(0, 1).map(func(line): return [told[line], expected[line]]), [], what)
	same(told.size(), expected.size(), what + ": the length")


## A view of this project with `prowl/deterministic` on.
func _deterministic_project():
	var source = ProjectSettings.globalize_path("res://")
	var folder = OS.get_user_data_dir().path_join("view_%d" % OS.get_process_id())
	DirAccess.make_dir_recursive_absolute(folder)
	for entry in [".godot", "addons", "demos", "tests", "project.godot"]:
		DirAccess.open(folder).create_link(source.path_join(entry), folder.path_join(entry))
	var settings = ConfigFile.new()
	settings.set_value("prowl", "deterministic", true)
	var engine = ProjectSettings.get_setting("physics/3d/physics_engine")
	settings.set_value("physics", "3d/physics_engine", engine)
	settings.save(folder.path_join("override.cfg"))
	return folder


func test_they_are_off_and_zero_by_default():
	same([ProwlServer.deterministic, ProwlServer.random_seed], [false, 0])
	same(ProjectSettings.get_setting("prowl/deterministic"), false)


func test_a_hunt_repeats_however_long_the_bake_takes():
	ProwlServer.deterministic = true
	for way in size_for(["server"], Hunt.Builder.WAYS):
		var first = await _story(way)
		for event in ["baked", "tiles_changed", "target_detected", "noise_heard", "target_reached"]:
			check(first.any(func(line): return event in line), "%s: no %s" % [way, event])
		_same_story(await _story(way, 1000), first, way)


func test_a_hunt_repeats_in_another_process_on_one_core_by_the_project_setting():
	ProwlServer.deterministic = true
	ProwlServer.random_seed = 5
	var expected = await _story("bodies")
	var folder = _deterministic_project()
	var command = [OS.get_executable_path(), "--headless", "--fixed-fps", "60", "--path", folder]
	command += ["--script", "res://tests/rules/print_hunt.gd", "--", "bodies", "5"]
	if OS.get_name() == "Linux":
		command = ["taskset", "--cpu-list", "0"] + command
	var output = []
	OS.execute(command[0], command.slice(1), output, true)
	for entry in [".godot", "addons", "demos", "tests", "project.godot", "override.cfg", ""]:
		DirAccess.remove_absolute(folder.path_join(entry))
	_same_story(output[0].get_slice("story:", 1).strip_edges().split("\n"), expected, "the story")
	ProwlServer.random_seed = 6
	check(await _story("bodies") != expected, "another seed gives the same story")


func test_the_seed_decides_random_points_and_leaves_the_games_dice_alone():
	flat()
	await bake()
	var points = func(random_seed):
		ProwlServer.random_seed = random_seed
		return range(5).map(func(_index): return map.get_random_point(Vector3.ZERO, 10.0))
	seed(1)
	var roll = randi()
	seed(1)
	same(points.call(7), points.call(7))
	check(points.call(7) != points.call(8))
	same(randi(), roll)
	var first = points.call(0)
	check(points.call(0) != first, "without a seed it rolls the game's dice")
	ProwlServer.deterministic = true
	same(points.call(0), points.call(0))


func test_the_length_of_a_pause_changes_nothing():
	ProwlServer.deterministic = true
	var ends = []
	for pause in [0, 1, 7]:
		var level = add(Node3D.new(), self, {process_mode = PROCESS_MODE_PAUSABLE})
		block(Vector3(-20, -1, -20), Vector3(20, 0, 20), "StaticBody", level)
		add(PursuitMap.new(), level)
		var walker = add(Node3D.new(), level, {position = at(9, 0)})
		add(PursuitAgent.new(), walker, {target_position = at(-15, 0)})
		await ticks(40)
		block(Vector3(-1, 0, -4), Vector3(0, 2, 5), "StaticBody", level)
		get_tree().paused = pause > 0
		await ticks(pause)
		get_tree().paused = false
		await ticks(120)
		ends.append(walker.position)
		level.free()
	check(absf(ends[0].z) > 2, ends)
	same(ends.slice(1), [ends[0], ends[0]])


func test_another_world_and_an_old_detector_change_nothing():
	ProwlServer.deterministic = true
	var stories = []
	for has_company in [false, true]:
		if has_company:
			add(FovDetector.new(), self, {position = at(500, 0)})
			var view = add(SubViewport.new(), self, {own_world_3d = true})
			for index in 9:
				block(Vector3.ZERO, Vector3.ONE, "StaticBody", view)
			await ticks(3)
		var level = add(Node3D.new())
		var floors = range(70).map(
			func(x): return block(Vector3(x, -1, 0), Vector3(x + 1, 0, 4), "StaticBody", level)
		)
		var story = []
		var start = Engine.get_physics_frames()
		var note = func(_what): story.append(Engine.get_physics_frames() - start)
		add(PursuitMap.new(), level).tiles_changed.connect(note)
		guard({update_interval = 0.2}, level).target_detected.connect(note)
		player(0, 5, level)
		await ticks(40)
		floors[40].get_node("Shape").disabled = true
		await ticks(60)
		stories.append(story)
		level.free()
	check(stories[0].size() > 1, stories)
	same(stories[1], stories[0])
