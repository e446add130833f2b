extends "../support/case.gd"
## Headless, a demo plays itself and then quits, so the cards are checked without opening them.


func test_every_demo_has_a_card_with_a_picture():
	var menu = add(load(ProjectSettings.get_setting("application/run/main_scene")).instantiate())
	var cards = menu.get_node("%Cards").get_children()
	var listed = cards.map(func(card): return String(card.name)) + ["menu", "shared"]
	listed.sort()
	same(listed, Array(DirAccess.get_directories_at("res://demos")))
	for card in cards:
		check(card.get_node("%Picture").texture != null, card.name + " has no picture")
		check(ResourceLoader.exists("res://demos/%s/%s.tscn" % [card.name, card.name]))
