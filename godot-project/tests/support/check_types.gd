extends SceneTree
## Compiles every script outside the tests. scripts/lint makes an untyped declaration an error.

const Files := preload("files.gd")


func _initialize() -> void:
	var count := 0
	var broken := 0
	for folder: String in ["res://addons", "res://benchmarks", "res://demos"]:
		for path in Files.scripts_in(folder):
			var script := load(path) as GDScript
			count += 1
			broken += int(script == null or not script.can_instantiate())
	print("%d scripts type-checked, %d broken" % [count, broken])
	quit(int(broken > 0 or count == 0))
