extends RefCounted
## An open field from a seed, strewn with walls, containers and crates. Its corner is at the origin.

const SIZE := Vector2(52, 40)
## A shooter here is 34 m from the squad.
const SHOOTER := Vector2(42, 20)
const SQUAD := Vector2(8, 20)

var size := SIZE
## Each is a `Rect2` on the floor, and a height.
var blocks := []


func _init(level_seed):
	var rng = RandomNumberGenerator.new()
	rng.seed = hash(level_seed)
	var count = rng.randi_range(28, 40)
	while blocks.size() < count:
		var long = rng.randf_range(2.0, 6.0)
		var short = [0.4, 1.2, 2.4][rng.randi() % 3]
		var sides = Vector2(long, short) if rng.randf() < 0.3 else Vector2(short, long)
		var rect = Rect2((SIZE - sides) * Vector2(rng.randf(), rng.randf()), sides)
		# The shooter has a clear shot at the middle of the squad.
		var lane = Rect2(SQUAD, SHOOTER - SQUAD).grow(0.6)
		var stands = [Rect2(SQUAD, Vector2.ZERO).grow(3.5), Rect2(SHOOTER, Vector2.ZERO).grow(3.0)]
		var others = blocks.map(func(block): return block[0].grow(1.3))
		if not (stands + others + [lane]).any(rect.intersects):
			blocks.append([rect, 1.1 if rng.randf() < 0.25 else 2.6])
