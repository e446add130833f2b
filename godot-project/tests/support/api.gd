extends RefCounted
## Prowl's classes, as the engine knows them.

const INTERNAL := ["ProwlBodyWatcher", "ProwlEditorPlugin", "ProwlGizmos"]


static func classes():
	var names = Array(ClassDB.get_class_list())
	if not ClassDB.has_method("class_get_api_type"):
		# Before Godot 4.4 the engine does not tell whose a class is.
		var manifest = ConfigFile.new()
		manifest.load("res://addons/prowl/prowl.gdextension")
		return names.filter(func(name): return manifest.has_section_key("icons", name))
	var extension = ClassDB.class_get_integer_constant("ClassDB", "API_EXTENSION")
	var is_ours = func(name): return ClassDB.call("class_get_api_type", name) == extension
	return names.filter(is_ours).filter(func(name): return not name in INTERNAL)


static func properties(name):
	var is_real = func(property): return not property.usage & PROPERTY_USAGE_GROUP
	return ClassDB.class_get_property_list(name, true).filter(is_real)


## Those that are not a property's getter or setter.
static func methods(name):
	var accessors = []
	for property in properties(name):
		accessors += ["get_" + property.name, "set_" + property.name]
	var is_plain = func(method): return not method.name in accessors
	return ClassDB.class_get_method_list(name, true).filter(is_plain)


## One line for each thing that a game can depend on.
static func snapshot():
	var lines = []
	for name in classes():
		lines.append("%s extends %s" % [name, ClassDB.get_parent_class(name)])
		var is_saved = (
			ClassDB.is_parent_class(name, "Node") or ClassDB.is_parent_class(name, "Resource")
		)
		for property in properties(name):
			var value = (
				ClassDB.class_get_property_default_value(name, property.name) if is_saved else null
			)
			lines.append(
				"%s.%s = %s" % [name, _typed(property), var_to_str(value).replace("\n", "")]
			)
		for method in ClassDB.class_get_method_list(name, true):
			lines.append("%s.%s -> %s" % [name, _signature(method), _type_of(method["return"])])
		for event in ClassDB.class_get_signal_list(name, true):
			lines.append("%s signal %s" % [name, _signature(event)])
		for constant in ClassDB.class_get_integer_constant_list(name, true):
			var group = ClassDB.class_get_integer_constant_enum(name, constant)
			lines.append(
				(
					"%s.%s.%s = %d"
					% [name, group, constant, ClassDB.class_get_integer_constant(name, constant)]
				)
			)
	lines.sort()
	return lines


static func _type_of(info):
	return info["class_name"] if info["class_name"] else type_string(info.type)


static func _typed(info):
	return "%s: %s" % [info.name, _type_of(info)]


static func _signature(method):
	var defaults = " defaults %s" % [method.default_args] if method.default_args else ""
	return "%s(%s)%s" % [method.name, ", ".join(method.args.map(_typed)), defaults]
