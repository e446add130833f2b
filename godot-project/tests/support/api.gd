extends RefCounted
## Prowl's classes, as the engine knows them.


static func classes():
	var is_ours = func(name): return ClassDB.class_get_api_type(name) == ClassDB.API_EXTENSION
	var is_public = func(name): return name == "ProwlServer" or not name.begins_with("Prowl")
	return Array(ClassDB.get_class_list()).filter(is_ours).filter(is_public)


static func properties(name):
	var is_real = func(property): return not property.usage & PROPERTY_USAGE_GROUP
	return ClassDB.class_get_property_list(name, true).filter(is_real)
