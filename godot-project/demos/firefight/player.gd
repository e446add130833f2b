extends "../shared/player_3d.gd"
## A player who shoots and throws grenades at the mouse cursor.

const Grenade := preload("grenade.gd")
const Gunfire := preload("gunfire.gd")
const THROW_RANGE := Grenade.RANGE
const FULL_HEALTH := 20.0
## Health regained in a second.
const RECOVERY := 0.8
## Seconds between shots, and between grenades.
const SHOT_TIME := 0.3
const THROW_TIME := 4.0
## Radians by which a shot may miss its mark.
const SPREAD := 0.012

var health := FULL_HEALTH

var _until_shot := 0.0
var _until_throw := 0.0


func _physics_process(delta: float) -> void:
	if health <= 0.0:
		return
	super(delta)
	health = minf(health + RECOVERY * delta, FULL_HEALTH)
	_until_shot -= delta
	_until_throw -= delta
	if Input.is_mouse_button_pressed(MOUSE_BUTTON_LEFT):
		shoot_at(_cursor_at(1.3))
	if Input.is_mouse_button_pressed(MOUSE_BUTTON_RIGHT):
		throw_grenade(_cursor_at(0.0))


func chest() -> Vector3:
	return _shape.global_position + Vector3.UP * 0.4


func has_line_to(soldier: Node) -> bool:
	return Gunfire.trace(self, soldier.call(&"chest")).get("collider") == soldier


func shoot_at(point: Vector3) -> void:
	if _until_shot <= 0.0:
		_until_shot = SHOT_TIME
		rotation.y = atan2(position.x - point.x, position.z - point.z)
		Gunfire.shoot(self, point, SPREAD)


func throw_grenade(place: Vector3) -> void:
	if _until_throw <= 0.0:
		_until_throw = THROW_TIME
		Grenade.new().throw(self, position.move_toward(place, THROW_RANGE))


func take_hit(_attacker: Node, damage: float) -> void:
	health -= damage
	if health <= 0.0:
		# Guards stop fighting someone who has become evidence.
		($PerceptionTarget as PerceptionTarget).is_evidence = true
		collision_layer = 0
		_model.call(&"fall")


func _cursor_at(height: float) -> Vector3:
	var camera := get_viewport().get_camera_3d()
	var cursor := get_viewport().get_mouse_position()
	var point: Variant = Plane(Vector3.UP, height).intersects_ray(
		camera.project_ray_origin(cursor), camera.project_ray_normal(cursor)
	)
	return point if point else position - basis.z
