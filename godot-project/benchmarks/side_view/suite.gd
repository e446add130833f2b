extends "../suite.gd"
## 500 by 100 tiles of 32 px with floors, ledges and platforms: the bake, an edit and a chase.

const CELL := 32
const SOLID := Vector2i(0, 0)
const ONE_WAY := Vector2i(1, 0)
const SLOPE := Vector2i(2, 0)
const STOREY := 20
const AGENTS := 500

var _rng := RandomNumberGenerator.new()
var _layer: TileMapLayer
var _map: PlatformerMap2D


func run() -> void:
	var scene := _level(500)
	await _bake(scene, "500 by 100")
	if wants("chase"):
		await _chase()
	if wants("legs"):
		await _compare_legs()
	if wants("large"):
		await _bake(_level(5000), "5,000 by 100")


func _tile_set() -> TileSet:
	var tiles := TileSet.new()
	tiles.tile_size = Vector2i.ONE * CELL
	tiles.add_physics_layer()
	var atlas := TileSetAtlasSource.new()
	atlas.texture = ImageTexture.create_from_image(Image.create(48, 16, false, Image.FORMAT_RGBA8))
	tiles.add_source(atlas)
	var outlines := {
		SOLID: [Vector2(-16, -16), Vector2(16, -16), Vector2(16, 16), Vector2(-16, 16)],
		ONE_WAY: [Vector2(-16, -16), Vector2(16, -16), Vector2(16, -8), Vector2(-16, -8)],
		SLOPE: [Vector2(16, -16), Vector2(16, 16), Vector2(-16, 16)],
	}
	for tile: Vector2i in outlines:
		atlas.create_tile(tile)
		var data := atlas.get_tile_data(tile, 0)
		data.set("physics_layer_0/polygon_0/points", PackedVector2Array(outlines[tile]))
		data.set_collision_polygon_one_way(0, 0, tile == ONE_WAY)
	return tiles


## Five storeys of rough ground with shafts, each under a scatter of ledges.
func _level(width: int) -> PackedScene:
	var layer := TileMapLayer.new()
	layer.tile_set = _tile_set()
	_rng.seed = 1
	for bottom in range(STOREY, 101, STOREY):
		var depth := 4
		for x in width:
			var step := _rng.randi_range(-1, 1) if _rng.randi() % 4 == 0 else 0
			step = clampi(depth + step, 2, 7) - depth
			depth += step
			for y in 0 if (x + bottom) % 47 < 2 and bottom < 100 else depth:
				var is_ramp := step > 0 and y == depth - 1 and x % 2 == 0
				layer.set_cell(Vector2i(x, bottom - 1 - y), 0, SLOPE if is_ramp else SOLID)
		for ledge in int(width / 2.5):
			var first := Vector2i(_rng.randi() % (width - 5), bottom - _rng.randi_range(8, 19))
			var tile := SOLID if _rng.randi() % 2 else ONE_WAY
			for x in _rng.randi_range(2, 5):
				layer.set_cell(first + Vector2i(x, 0), 0, tile)
	var scene := PackedScene.new()
	scene.pack(layer)
	layer.free()
	return scene


func _since(start: int) -> float:
	return (Time.get_ticks_usec() - start) / 1e3


## Prowl's own time until the map has caught up, and its worst tick.
func _catch_up() -> Array[float]:
	var times := await prowl_ticks(4)
	while _map.is_baking():
		times.append_array(await prowl_ticks(1))
	return [mean(times) * times.size(), times.max()]


## The bake for each set of jump parameters, afresh and from a saved one.
func _compare_legs() -> void:
	var heavy := {ground_acceleration = 1200, air_acceleration = 800, fall_gravity_scale = 1.8}
	var kinds := {default = {}, acceleration = heavy, both = heavy.merged({air_jumps = 1})}
	for title: String in kinds:
		var row := {legs = title}
		var legs: Dictionary = kinds[title].duplicate()
		for column: String in ["afresh", "saved"]:
			_map.free()
			await wait_ticks(2)
			var start := Time.get_ticks_usec()
			_map = PlatformerMap2D.new()
			for key: String in legs:
				_map.set(key, legs[key])
			add_child(_map)
			row[column + ": worst tick"] = (await _catch_up())[1]
			row[column] = _since(start)
			legs.baked_data = _map.get_bake()
		add_row("ms for a bake", row.merged({KiB = legs.baked_data.data.size() >> 10}))


func _bake(scene: PackedScene, title: String) -> void:
	var loads: Array[float] = []
	var bakes: Array[float] = []
	var worst: Array[float] = []
	for lap in 3:
		if _layer:
			_map.free()
			_layer.free()
			await wait_ticks(2)
		var start := Time.get_ticks_usec()
		_layer = scene.instantiate()
		add_child(_layer)
		_layer.update_internals()
		loads.append(_since(start))
		await wait_ticks(3)
		start = Time.get_ticks_usec()
		_map = PlatformerMap2D.new()
		add_child(_map)
		worst.append((await _catch_up())[1])
		bakes.append(_since(start))
	var edits: Array[float] = []
	for edit in 60:
		var cell := Vector2i(_rng.randi() % 500, _rng.randi() % 100)
		_layer.set_cell(cell, -1 if _layer.get_cell_source_id(cell) == 0 else 0, SOLID)
		edits.append((await _catch_up())[0])
	var row := {
		tiles = title,
		cells = _layer.get_used_cells().size(),
		floors = _map.get_statistics().floors,
		links = _map.get_statistics().links,
		engine_load_ms = median(loads),
		bake_ms = median(bakes),
		bake_over_load = median(bakes) / median(loads),
		worst_tick_ms = median(worst),
		edit_ms = mean(edits),
		bake_over_edit = median(bakes) / mean(edits),
	}
	add_row("The bake", row)


func _character(place: Vector2) -> CharacterBody2D:
	var body := CharacterBody2D.new()
	var shape := CollisionShape2D.new()
	var box := RectangleShape2D.new()
	box.size = _map.agent_size
	shape.shape = box
	shape.position.y = -box.size.y / 2.0
	body.add_child(shape)
	body.collision_layer = 2
	body.position = place + Vector2.UP
	add_child(body)
	return body


## A random place with a way to the middle and back. Many drops cannot be climbed again.
func _place_joined_to(middle: Vector2, radius: float) -> Vector2:
	var place := _map.get_random_point(middle, radius)
	var has_way_back := _map.find_path(place, middle).status == PursuitPath2D.COMPLETE
	return place if has_way_back else _place_joined_to(middle, radius)


## The agents take turns at driving and at pressing buttons, when their bodies' moves can be timed.
func _chase() -> void:
	ProwlServer.random_seed = 1
	var middle := _map.get_closest_point(Vector2(250, 70) * CELL)
	var quarry := PlatformerAgent2D.new()
	_character(middle).add_child(quarry)
	var agents: Array[PlatformerAgent2D] = []
	for index in AGENTS:
		agents.append(PlatformerAgent2D.new())
		agents[-1].target = quarry.get_parent()
		_character(_place_joined_to(middle, 4000.0)).add_child(agents[-1])
	var starts := places_of(parents_of(agents))
	var own: Array[float] = []
	var slides: Array[float] = []
	var driven: Array[float] = []
	for lap in 40:
		if lap % 8 == 0:
			quarry.target_position = _place_joined_to(middle, 1200.0)
		for agent in agents:
			agent.move_parent = lap % 2 == 1
		for tick in 30:
			(driven if lap % 2 else own).append_array(await prowl_ticks(1))
			if lap % 2 == 0:
				slides.append(_slide(agents))
	var goal: Vector2 = quarry.get_parent().position
	var ends := places_of(parents_of(agents))
	require_progress("chasers", closings_in(_map, starts, ends, goal, 1000.0, 1200.0))
	var is_stuck := func(agent: PlatformerAgent2D) -> bool:
		return agent.get_status() == PlatformerAgent2D.UNREACHABLE
	var row := {
		agents = AGENTS,
		move_and_slide_ms = mean(slides),
		pressing_buttons_ms = mean(own),
		p99_ms = percentile(own, 0.99),
		driving_less_slides_ms = mean(driven) - mean(slides),
		driving_over_slides = mean(driven) / mean(slides) - 1.0,
		without_a_way = agents.filter(is_stuck).size(),
	}
	add_row("A chase, per tick", row)
	for agent in agents + ([quarry] as Array[PlatformerAgent2D]):
		agent.get_parent().free()


## Milliseconds in `move_and_slide` alone.
func _slide(agents: Array[PlatformerAgent2D]) -> float:
	var bodies: Array[CharacterBody2D] = []
	for agent in agents:
		var body := agent.get_parent() as CharacterBody2D
		body.velocity.x = agent.get_move_axis() * _map.run_speed
		if not body.is_on_floor():
			body.velocity.y += _map.gravity / 60.0
		elif agent.is_jump_pressed():
			body.velocity.y = -_map.jump_velocity
		elif agent.is_drop_pressed():
			body.position.y += 2.0
		bodies.append(body)
	var start := Time.get_ticks_usec()
	for body in bodies:
		body.move_and_slide()
	return _since(start)
