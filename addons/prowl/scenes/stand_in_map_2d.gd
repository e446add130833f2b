extends PursuitMap2D
## The map that ready guards share in a level that has none: the engine's navigation, or all the
## floor if there is none of that. It goes when a real map comes, or its last guard leaves.

const REVIEW_INTERVAL := 0.5
## Pixels round its guards within which an endless floor is baked.
const BUBBLE := 1600.0

var _guards := 0
var _body_radius := 14.0
var _region_count := -1
## A `PursuitLink2D` for each of the engine's links.
var _links := {}
var _wait := 0.0


func _ready() -> void:
	get_tree().node_added.connect(_on_node_added)
	_review()


func _physics_process(delta: float) -> void:
	_wait -= delta
	# The engine's navigation fills in over the first few ticks.
	if _wait <= 0.0 or _region_count == 0:
		_wait = REVIEW_INTERVAL
		_review()


func serve(guard: CharacterBody2D) -> void:
	if guard.tree_exiting.is_connected(_on_guard_left):
		return
	var shape := guard.get_node_or_null("Shape") as CollisionShape2D
	if _guards == 0 and shape and shape.shape:
		var size := shape.shape.get_rect().size * shape.global_scale.abs()
		_body_radius = minf(size.x, size.y) / 2.0
		collision_mask = guard.collision_mask
	_guards += 1
	guard.tree_exiting.connect(_on_guard_left, CONNECT_ONE_SHOT)


func _on_guard_left() -> void:
	_guards -= 1
	_leave_if_unused.call_deferred()


func _leave_if_unused() -> void:
	if _guards == 0:
		name = "Leaving"
		queue_free()


func _on_node_added(node: Node) -> void:
	var map := node as PursuitMap2D
	if map and map != self and map.get_world_2d() == get_world_2d():
		queue_free()


func _review() -> void:
	var navigation := get_world_2d().navigation_map
	var regions := NavigationServer2D.map_get_regions(navigation)
	if regions.size() != _region_count:
		_region_count = regions.size()
		_choose_floor(regions)
	_copy_links(NavigationServer2D.map_get_links(navigation))


func _choose_floor(regions: Array[RID]) -> void:
	var radius := _body_radius
	var is_painted := false
	for region in regions:
		var painter := instance_from_id(NavigationServer2D.region_get_owner_id(region))
		is_painted = is_painted or painter is NavigationRegion2D or painter is TileMapLayer
		if painter is TileMapLayer:
			# A strip that is one tile wide has to stay open.
			var side := Vector2((painter as TileMapLayer).tile_set.tile_size)
			side *= (painter as TileMapLayer).global_scale.abs()
			radius = minf(radius, minf(side.x, side.y) / 2.0 - 1.0)
	agent_radius = clampf(radius, 0.0, 512.0)
	floor_source = FloorSource.NAVIGATION if is_painted else FloorSource.EVERYWHERE
	bubble_radius = 0.0 if is_painted else BUBBLE


func _copy_links(links: Array[RID]) -> void:
	for old: RID in _links.keys():
		if not old in links:
			var gone: PursuitLink2D = _links[old]
			gone.queue_free()
			_links.erase(old)
	for link in links:
		if not link in _links:
			var made := PursuitLink2D.new()
			made.kind = PursuitPath2D.LinkKind.WALK
			_links[link] = made
		var copy: PursuitLink2D = _links[link]
		copy.start_position = NavigationServer2D.link_get_start_position(link)
		copy.end_position = NavigationServer2D.link_get_end_position(link)
		copy.bidirectional = NavigationServer2D.link_is_bidirectional(link)
		copy.enabled = NavigationServer2D.link_get_enabled(link)
		if not copy.is_inside_tree():
			add_child(copy)
