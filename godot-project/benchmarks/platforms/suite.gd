extends "../hordes/suite.gd"
## Times work that is nearly all Prowl's own, so that the engine's build hardly matters. The levels
## are those of the hordes' suite. `scripts/test-platform --bench` runs this on two platforms.

const PATHS := 1000


func run() -> void:
	for is_3d: bool in [true, false]:
		_is_3d = is_3d
		await _build()
		var row := {"view": "3D" if is_3d else "2D"}
		var army := _muster({members = 10_000, threads = 1, kinds = 1})
		await _chase(army, 0, 120, false)
		var start := _sample_of(army)
		row["10,000 members on one thread, ms"] = mean(await _chase(army, 120, 600, false))
		_require_approach(start, _sample_of(army), 10_000)
		# Paths come last, because without threads the map needs many ticks to measure its landmarks.
		row["a path, µs"] = _time_paths()
		add_row(OS.get_name(), row)
		_level.free()


func _time_paths() -> float:
	var ends := range(PATHS + 1).map(func(_index: int) -> Variant: return _spot())
	var start := Time.get_ticks_usec()
	for index in PATHS:
		_map.call("find_path", ends[index], ends[index + 1])
	return float(Time.get_ticks_usec() - start) / PATHS
