extends "../top_down/tiles.gd"
## The light level against the pixel that the engine draws for a white surface. It needs a display.

const SIDE := 256

var _view: SubViewport
var _worst := 0.0


func variants():
	return [] if DisplayServer.get_name() == "headless" else [""]


func _render():
	await ticks(2)
	await RenderingServer.frame_post_draw
	var image = _view.get_texture().get_image()
	await ticks()
	return image


func _glow(properties = {}):
	var texture = GradientTexture2D.new()
	texture.gradient = Gradient.new()
	texture.gradient.colors = [Color.WHITE, Color.TRANSPARENT]
	var radial = {width = 256, height = 256, fill = GradientTexture2D.FILL_RADIAL}
	radial.merge({fill_from = Vector2(0.5, 0.5), fill_to = Vector2(1, 0.5)})
	var settings = properties.merged(radial)
	for key in settings:
		texture.set(key, settings[key])
	return texture


func _lamp(properties = {}, parent = _view):
	return add(
		PointLight2D.new(),
		parent,
		properties.merged({texture = _glow(), position = Vector2(120, 130)})
	)


func _occluder(properties = {}, node_properties = {}):
	var polygon = OccluderPolygon2D.new()
	polygon.polygon = rectangle(Vector2(50, 70))
	for key in properties:
		polygon.set(key, properties[key])
	var settings = node_properties.merged({occluder = polygon, position = Vector2(170, 120)})
	return add(LightOccluder2D.new(), _view, settings)


func _beam():
	var image = Image.create(64, 32, false, Image.FORMAT_RGBA8)
	image.fill_rect(Rect2i(32, 4, 32, 16), Color(1, 0.9, 0.5, 0.8))
	return ImageTexture.create_from_image(image)


## Each scene lists its lamps and suns. `occluder` holds the polygon's properties, then the node's.
func _scenes_2d():
	var shadows = {shadow_enabled = true, texture_scale = 2.0}
	var mixing = {blend_mode = Light2D.BLEND_MODE_MIX, color = Color.BLUE}
	var subtracting = {blend_mode = Light2D.BLEND_MODE_SUB}
	var clockwise = {cull_mode = OccluderPolygon2D.CULL_CLOCKWISE}
	var anticlockwise = {cull_mode = OccluderPolygon2D.CULL_COUNTER_CLOCKWISE}
	var masked = [{}, {occluder_light_mask = 2}]
	return {
		plain = {lamps = [{}]},
		bright = {lamps = [{energy = 2.5, color = Color.ORANGE}]},
		blue = {lamps = [{color = Color(0.2, 0.3, 1, 0.7)}]},
		offset = {lamps = [{offset = Vector2(60, -30), rotation = 1.0, texture_scale = 0.7}]},
		stretched = {lamps = [{scale = Vector2(2, -0.6), rotation = 0.5, skew = 0.3}]},
		flashlight = {lamps = [{texture = _beam(), texture_scale = 4.0, rotation = 2.2}]},
		two = {lamps = [{color = Color.RED}, {position = Vector2(200, 60)}]},
		subtracting = {lamps = [{texture_scale = 3.0}, subtracting]},
		mixing = {lamps = [{}, mixing]},
		mixed_first = {lamps = [mixing, {}]},
		off = {lamps = [{enabled = false}, {visible = false}]},
		culled = {lamps = [{range_item_cull_mask = 2}]},
		masked = {lamps = [{range_item_cull_mask = 2}], sprite = {light_mask = 6}},
		above = {lamps = [{range_z_max = 3}], sprite = {z_index = 4}},
		other_layer = {lamps = [{range_layer_min = 1, range_layer_max = 2}]},
		from_a_layer = {more = _lamp_on_a_layer},
		sun = {suns = [{energy = 0.5, color = Color.LIGHT_BLUE, range_item_cull_mask = 0}]},
		eclipse = {lamps = [{}], suns = [subtracting.merged({energy = 0.3})]},
		sun_shadow =
		{suns = [{energy = 0.6, rotation = 0.7, shadow_enabled = true}], occluder = []},
		shadow = {lamps = [shadows], occluder = []},
		shadows_off = {lamps = [{}], occluder = [], more = _pillar},
		tinted = {lamps = [shadows.merged({shadow_color = Color(0, 1, 0, 0.6)})], occluder = []},
		other_occluders = {lamps = [shadows], occluder = masked},
		unshadowed = {lamps = [shadows.merged({shadow_item_cull_mask = 2})], occluder = masked},
		open_occluder = {lamps = [shadows], occluder = [{closed = false}]},
		clockwise = {lamps = [shadows], occluder = [clockwise]},
		anticlockwise = {lamps = [shadows], occluder = [anticlockwise]},
		mirrored = {lamps = [shadows], occluder = [clockwise, {scale = Vector2(-1, 1)}]},
		tiles = {lamps = [shadows], more = _tiles},
		turned_tiles = {lamps = [shadows], more = _turned_tiles},
	}


func _lamp_on_a_layer():
	_lamp({}, add(CanvasLayer.new(), _view, {offset = Vector2(60, 0)}))


func _pillar():
	solid(circle(20), Vector2(80, 130), StaticBody2D, _view)


func _tiles():
	layer_of(["", "", " # h", "     #", "", "  h  #"], {}, _view)


func _turned_tiles():
	var layer = layer_of([], {rotation = 0.2, scale = Vector2(1.3, 1.3)}, _view)
	for turn in 8:
		paint(layer, Vector2i(turn % 4 + 2, turn / 4 * 3 + 1), HALF, turn << 12)


func _build_2d(scene):
	for lamp in scene.get("lamps", []):
		_lamp(lamp)
	for sun in scene.get("suns", []):
		add(DirectionalLight2D.new(), _view, sun)
	if scene.has("occluder"):
		_occluder.callv(scene.occluder)
	if scene.has("more"):
		scene.more.call()


func test_in_2d():
	var scenes = _scenes_2d()
	for title in scenes:
		var settings = {
			size = Vector2i(SIDE, SIDE), render_target_update_mode = SubViewport.UPDATE_ALWAYS
		}
		_view = add(SubViewport.new(), self, settings)
		add(CanvasModulate.new(), _view, {color = Color(0.15, 0.2, 0.3)})
		var target = add(Node2D.new(), _view)
		var sprite = {polygon = rectangle(Vector2.ONE * SIDE * 2)}
		add(Polygon2D.new(), target, sprite.merged(scenes[title].get("sprite", {})))
		var perception = add(
			PerceptionTarget.new(), target, {shadow_source = PerceptionTarget.RENDERED}
		)
		_build_2d(scenes[title])
		var image = await _render()
		var misses = []
		for index in 256:
			var pixel = Vector2i(index % 16, index / 16) * 16 + Vector2i(7, 7)
			var around = []
			for offset in [Vector2i(-2, -2), Vector2i(2, -2), Vector2i(2, 2), Vector2i(-2, 2)]:
				around.append(image.get_pixelv(pixel + offset).get_luminance())
			# On the very edge of a shadow, either answer is right.
			if around.max() - around.min() < 0.1:
				target.position = Vector2(pixel) + Vector2(0.5, 0.5)
				misses.append(
					absf(perception.get_light_level() - image.get_pixelv(pixel).get_luminance())
				)
		check(misses.size() > 200 and misses.max() < 0.1, [title, misses.size(), misses.max()])
		_worst = maxf(_worst, misses.max())
		_view.free()
	print({scenes = scenes.size(), worst = _worst})


func _scenes_3d():
	var aslant = {rotation = Vector3(-1.05, 0, 0)}
	return {
		omni = {omni = {}},
		steep = {omni = {omni_attenuation = 2.0, light_energy = 3.0}},
		short = {omni = {omni_range = 2.6, light_energy = 2.0}},
		orange = {omni = {light_color = Color.ORANGE, light_energy = 3.0}},
		negative = {sun = {light_energy = 0.7}, omni = {light_negative = true}},
		spot = {spot = {}},
		aslant = {spot = aslant.merged({light_energy = 2.0})},
		soft = {spot = aslant.merged({spot_angle_attenuation = 3.0, light_energy = 3.0})},
		sun = {sun = {light_energy = 0.5, light_color = Color.SKY_BLUE}},
		sky_only = {sun = {sky_mode = DirectionalLight3D.SKY_MODE_SKY_ONLY}},
		no_layers = {omni = {light_cull_mask = 0}},
		other_layers = {omni = {light_cull_mask = 2}},
		shadows_off = {omni = {}, roof = {}},
		shadow = {spot = {shadow_enabled = true}, roof = {}},
	}


func _build_3d(scene):
	var over = {position = Vector3.UP * 2, rotation = Vector3(-PI / 2, 0, 0)}
	var lights = {omni = OmniLight3D, spot = SpotLight3D, sun = DirectionalLight3D}
	for kind in scene:
		if kind in lights:
			add(lights[kind].new(), _view, scene[kind].merged(over))
		else:
			add(CSGBox3D.new(), _view, {position = Vector3.UP * 1.3, use_collision = true})


## Fills a new view with a white surface, and returns its `PerceptionTarget`.
func _white_surface_3d(environment):
	var settings = {size = Vector2i(32, 32), own_world_3d = true}
	settings.render_target_update_mode = SubViewport.UPDATE_ALWAYS
	_view = add(SubViewport.new(), self, settings)
	var camera = add(
		Camera3D.new(), _view, {position = Vector3.UP / 2, rotation = Vector3(-PI / 2, 0, 0)}
	)
	camera.environment = Environment.new()
	camera.environment.reflected_light_source = Environment.REFLECTION_SOURCE_DISABLED
	for key in environment:
		camera.environment.set(key, environment[key])
	var matte = StandardMaterial3D.new()
	matte.specular_mode = BaseMaterial3D.SPECULAR_DISABLED
	matte.diffuse_mode = BaseMaterial3D.DIFFUSE_LAMBERT
	var target = add(MeshInstance3D.new(), _view, {mesh = PlaneMesh.new(), material_override = matte})
	return add(PerceptionTarget.new(), target, {shadow_source = PerceptionTarget.RENDERED})


func test_in_3d():
	var scenes = _scenes_3d()
	var dim = {
		ambient_light_source = Environment.AMBIENT_SOURCE_COLOR,
		ambient_light_color = Color.WHITE,
		ambient_light_energy = 0.1,
	}
	for title in scenes:
		var perception = _white_surface_3d(dim)
		_build_3d(scenes[title])
		var drawn = (await _render()).get_pixel(16, 16).srgb_to_linear().get_luminance()
		near(perception.get_light_level(), drawn, 0.1, title)
		_worst = maxf(_worst, absf(perception.get_light_level() - drawn))
		_view.free()
	print({scenes = scenes.size(), worst = _worst})


func _environments():
	var sky = Sky.new()
	sky.sky_material = ProceduralSkyMaterial.new()
	# The surface faces up, so the sky is laid on its side to show it both halves.
	var under_sky = {background_mode = Environment.BG_SKY, sky = sky}
	under_sky.sky_rotation = Vector3(PI / 2, 0, 0)
	var colored = {ambient_light_color = Color.SKY_BLUE, ambient_light_energy = 0.8}
	return {
		color = colored.merged({ambient_light_source = Environment.AMBIENT_SOURCE_COLOR}),
		background = {background_mode = Environment.BG_COLOR, background_color = Color.ORANGE},
		disabled = colored.merged({ambient_light_source = Environment.AMBIENT_SOURCE_DISABLED}),
		sky = under_sky,
		bright_sky = under_sky.merged({background_energy_multiplier = 3.0}),
		half_sky = under_sky.merged(colored).merged({ambient_light_sky_contribution = 0.5}),
	}


func test_ambient_light_in_3d():
	var environments = _environments()
	for title in environments:
		var perception = _white_surface_3d(environments[title])
		perception.ambient_light = 0.0
		await _render()
		var drawn = (await _render()).get_pixel(16, 16).srgb_to_linear().get_luminance()
		near(perception.get_light_level(), drawn, 0.04, title)
		_view.free()
