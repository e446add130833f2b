extends "desk.gd"

const Api := preload("res://support/api.gd")
const NO_TEXT := "There is currently no description"


func page_of(name):
	EditorInterface.get_script_editor().goto_help("class_name:" + name)
	await frames()
	var pages = get_tree().root.find_children("", "EditorHelp", true, false).filter(_is_visible)
	var label = pages[0].find_children("", "RichTextLabel", false, false)[0]
	await until(func(): return name in label.get_parsed_text(), PATIENCE, "the page of " + name)
	return label.get_parsed_text()


func test_f1_describes_every_class_and_member():
	EditorInterface.set_main_screen_editor("Script")
	for name in Api.classes():
		var page = await page_of(name)
		check(not NO_TEXT in page, "%s: ...%s" % [name, page.get_slice(NO_TEXT, 0).right(90)])
		var members = Api.properties(name) + ClassDB.class_get_signal_list(name, true)
		for member in members:
			check(member.name in page, "%s lacks %s" % [name, member.name])
		if name == "AlertSystem":
			contains(page, "No suspicion at all.")


func test_every_class_has_an_icon_of_its_own():
	var extension = ConfigFile.new()
	extension.load("res://addons/prowl/prowl.gdextension")
	var drawings = {}
	for name in Api.classes():
		var path = extension.get_value("icons", name, "")
		check(path and load(path) is Texture2D, name + " has no icon")
		drawings[FileAccess.get_md5(path)] = true
	same(drawings.size(), Api.classes().size(), "the number of different icons")
