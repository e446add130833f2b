extends "chase.gd"
## For tests in which the game goes on while tiles bake.

## Milliseconds after which a bake counts as never ending, however slow the machine.
const FOR_EVER := 120_000


## Plays until a condition holds that depends on the bake's threads.
func wait_for(condition, what = "the bake"):
	var deadline = Time.get_ticks_msec() + FOR_EVER
	while not condition.call() and Time.get_ticks_msec() < deadline:
		OS.delay_usec(200)
		await ticks()
	check(condition.call(), what + " never ended")


## Plays for as long as an edit may go unnoticed, and then until it has been baked.
func catch_up():
	await seconds(4)
	await wait_for(func(): return not map.is_baking())


func has_mesh(place):
	return map.get_closest_point(place).distance_to(place) < 0.3


## The work of keeping up with the colliders, in each of the next ticks.
func reads_in(count):
	var reads = []
	for tick in count:
		await ticks()
		reads.append(Performance.get_custom_monitor("Prowl/collider_reads"))
	return reads


func sum(numbers):
	return numbers.reduce(func(total, number): return total + number, 0)


## A bubble forms only once its agents have had a tick.
func bake_bubble(properties):
	await bake(properties)
	await ticks(2)
	await settle()
