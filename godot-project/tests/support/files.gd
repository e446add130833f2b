extends RefCounted


static func scripts_in(folder: String) -> Array[String]:
	var found: Array[String] = []
	if FileAccess.file_exists(folder.path_join(".gdignore")):
		return found
	for file: String in DirAccess.get_files_at(folder):
		if file.get_extension() == "gd":
			found.append(folder.path_join(file))
	for child: String in DirAccess.get_directories_at(folder):
		found.append_array(scripts_in(folder.path_join(child)))
	return found
