extends "page.gd"


func test_the_first_horde():
	ProwlServer.deterministic = true
	read("hordes")
	var horde = (await start(level_before("Properties"))).get_node("Horde")
	same([horde.get_count(), horde.get_setup_warnings()], [2000, PackedStringArray()])
	await until(func(): return horde.bites > 200, 30)
	same(horde.get_count() + horde.bites, 2000)
