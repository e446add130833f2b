extends "../support/case.gd"

var _repo := OS.get_environment("PROWL_REPO")


func _pages():
	var files = Array(DirAccess.get_files_at(_repo.path_join("docs")))
	var pages = files.filter(func(file): return file.ends_with(".md"))
	return pages.map(func(file): return "docs/" + file) + ["README.md", "CHANGELOG.md"]


func _text_of(page):
	return FileAccess.get_file_as_string(_repo.path_join(page))


## The anchors that GitHub makes of a page's headings.
func _anchors_of(page):
	var headings = RegEx.create_from_string("(?m)^#+ (.*)$").search_all(_text_of(page))
	var marks = RegEx.create_from_string("[^\\w -]")
	var anchor_of = func(heading):
		return marks.sub(heading.get_string(1), "", true).to_lower().replace(" ", "-")
	return headings.map(anchor_of)


func test_each_link_of_the_manual_leads_to_a_file_and_a_heading():
	var links = RegEx.create_from_string("\\]\\((?!https?:)([^)#]*)#?([^)]*)\\)")
	for page in _pages():
		for link in links.search_all(_text_of(page)):
			var file = page.get_base_dir().path_join(link.get_string(1))
			file = file if link.get_string(1) else page
			var is_there = FileAccess.file_exists(_repo.path_join(file))
			var anchor = link.get_string(2)
			check(is_there and (not anchor or anchor in _anchors_of(file)), page + link.get_string())


func test_the_readme_leads_to_each_page():
	for page in _pages().slice(0, -2):
		check("(" + page in _text_of("README.md"), page)
