extends "../support/case.gd"
## Rules that hold for every property of every class.

const Api := preload("../support/api.gd")


func variants():
	return Api.classes().filter(func(name): return ClassDB.is_parent_class(name, "Node"))


func _subject():
	if variant == "ProwlGuard":
		expect_message("its set-up is incomplete")
	return add(ClassDB.instantiate(variant), self, {name = "Subject"})


func test_bad_numbers_warn_once_and_name_the_node():
	var node = _subject()
	var numbers = Api.properties(variant).filter(
		func(property): return property.type == TYPE_FLOAT and property.usage & PROPERTY_USAGE_STORAGE
	)
	var unbounded = numbers.filter(func(property): return property.hint != PROPERTY_HINT_RANGE)
	same(unbounded.map(func(property): return property.name), [], "the numbers without a range")
	for property in numbers:
		var before = node.get(property.name)
		expect_message("/root/Test/Subject: %s cannot be NaN" % property.name)
		# An infinite cost forbids a terrain.
		var may_be_infinite = property.name == "travel_cost"
		if not may_be_infinite:
			expect_message("/root/Test/Subject: %s cannot be above" % property.name)
		for again in 3:
			node.set(property.name, NAN)
			same(node.get(property.name), before, property.name)
		for again in 3:
			node.set(property.name, INF)
			same(is_inf(node.get(property.name)), may_be_infinite, property.name)
		node.set(property.name, before)


func test_masks_have_layer_pickers_and_the_class_has_an_icon():
	for property in Api.properties(variant):
		if property.name.ends_with("_mask"):
			var hints = [PROPERTY_HINT_LAYERS_2D_PHYSICS, PROPERTY_HINT_LAYERS_3D_PHYSICS]
			same(property.hint, hints[int(not variant.ends_with("2D"))], property.name)
	var config = ConfigFile.new()
	config.load("res://addons/prowl/prowl.gdextension")
	check(FileAccess.file_exists(config.get_value("icons", variant, "")), "no icon")


func test_return_types_are_concrete():
	var returns_variant = func(method):
		var result = method["return"]
		return result.type == TYPE_NIL and result.usage & PROPERTY_USAGE_NIL_IS_VARIANT
	var vague = ClassDB.class_get_method_list(variant, true).filter(returns_variant)
	same(vague.map(func(method): return method.name), [])


func test_an_untouched_node_saves_nothing():
	var node = _subject()
	await ticks(3)
	var packed = PackedScene.new()
	packed.pack(node)
	var state = packed.get_state()
	same(state.get_node_count(), 1)
	var saved = range(state.get_node_property_count(0)).map(
		func(index): return state.get_node_property_name(0, index)
	)
	same(saved, [])
