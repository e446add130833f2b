extends Control
## A card for each demo.

const DEMOS := {
	"heist": ["The heist", "A whole level: get past six guards, steal the ruby and get out."],
	"firefight": ["A firefight", "You and a companion against a squad, with cover and grenades."],
	"ruin": ["The ruin", "Drones hunt you through windows, and an eel waits in the moat."],
	"stealth_3d": ["Stealth in 3D", "Hide in the grass, throw a stone, be spotted and flanked."],
	"stealth_2d":
	["Stealth in 2D", "The same guards from above, on tiles, with doors and shadows."],
	"rooftops": ["Rooftops", "From the side: guards jump after you and take the ladders."],
	"chase": ["The chase", "Break fences and lay ladders. They follow you anywhere."],
	"climbing": ["Climbing", "Vault, mantle and climb vines, with every ray drawn."],
	"horde": ["A horde", "Shoot and blast thousands, and turn the count up."],
	"survivors": ["Survivors", "Three kinds close in on an endless field, in 2D."],
	"crowd": ["A crowd", "Two thousand guards, and what their eyes cost."],
}
const CARD := preload("card.tscn")

@onready var _cards: Container = %Cards


func _ready() -> void:
	for demo: String in DEMOS:
		var card: Button = CARD.instantiate()
		card.name = demo
		card.get_node("%Picture").set("texture", load("res://demos/menu/%s.webp" % demo))
		card.get_node("%Title").set("text", DEMOS[demo][0])
		card.get_node("%Blurb").set("text", DEMOS[demo][1])
		card.pressed.connect(_open.bind(demo))
		_cards.add_child(card)
	(_cards.get_child(0) as Button).grab_focus()


func _open(demo: String) -> void:
	get_tree().change_scene_to_file("res://demos/%s/%s.tscn" % [demo, demo])
