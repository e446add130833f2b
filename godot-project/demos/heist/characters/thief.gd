extends CharacterBody3D
## The player's character. It reads no keys: `keyboard.gd` or `playthrough.gd` steers it.

signal mused(thought: String)
signal loot_changed
signal health_changed
signal came_out

enum Gait { WALK, RUN, SNEAK }

const Climber := preload("climber.gd")
const Figure := preload("figure.gd")
const Handle := preload("../fixtures/handle.gd")
const STONE := preload("../fixtures/stone.tscn")
const SPEEDS: Array[float] = [2.8, 5.0, 1.9]
const FOOTSTEP_RADII: Array[float] = [2.5, 9.0, 0.0]
const STRIDE := 1.3
const FULL_HEALTH := 5
const WORLD_LAYER := 1

var saved: Array[StringName] = [&"global_transform", &"velocity", &"loot"]
## Where it is told to go, with y pointing south.
var heading := Vector2.ZERO
var gait := Gait.WALK
var loot: Array[StringName] = []:
	set(value):
		loot = value
		loot_changed.emit()
var health := FULL_HEALTH:
	set(value):
		health = value
		perception.is_evidence = health <= 0
		health_changed.emit()
## Null unless it is in a locker.
var hiding_spot: ProwlHidingSpot
## What `use` would work now, or null.
var handle: Handle

var _since_footstep := 0.0

@onready var perception: PerceptionTarget = $PerceptionTarget
@onready var climber: Climber = $Climber
@onready var _figure: Figure = $Figure
@onready var _shape: CollisionShape3D = $Shape


func _physics_process(delta: float) -> void:
	handle = _nearest_handle() if is_free() else null
	if health <= 0:
		_figure.pose = Figure.Pose.DOWN
	elif climber.is_busy():
		_figure.pose = Figure.Pose.CLIMBING
	else:
		_figure.pose = Figure.Pose.CROUCHED if gait == Gait.SNEAK else Figure.Pose.UPRIGHT
	# Guards need no word of a crouch: they read the collision shape.
	var capsule := _shape.shape as CapsuleShape3D
	var height := 1.0 if _figure.pose == Figure.Pose.CROUCHED else 1.8
	if not is_equal_approx(capsule.height, height):
		capsule.height = height
		_shape.position.y = height / 2.0
	if climber.is_busy():
		climber.steer(heading, delta)
	elif not hiding_spot:
		_walk(heading if health > 0 else Vector2.ZERO, delta)


func is_free() -> bool:
	return health > 0 and can_process() and not hiding_spot and not climber.is_busy()


func use() -> void:
	if hiding_spot:
		come_out()
	elif handle and handle.prompt:
		handle.used.emit(self)


func climb() -> void:
	if health > 0 and not hiding_spot:
		climber.grab_or_let_go()


func throw_stone() -> void:
	if not is_free():
		return
	strike()
	var stone: RigidBody3D = STONE.instantiate()
	stone.position = position + Vector3.UP * 1.3
	stone.linear_velocity = basis * Vector3(0, 3.0, -7.5)
	add_sibling(stone)


func strike() -> void:
	_figure.strike()


func take_damage() -> void:
	if health > 0:
		health -= 1


func hide_in(spot: ProwlHidingSpot, inside: Vector3) -> void:
	hiding_spot = spot
	global_position = inside
	velocity = Vector3.ZERO
	_figure.hide()


func come_out() -> void:
	if hiding_spot:
		hiding_spot.leave()
		global_position = hiding_spot.global_position
		hiding_spot = null
		_figure.show()
		came_out.emit()


func _walk(direction: Vector2, delta: float) -> void:
	var pace := Vector2(velocity.x, velocity.z).move_toward(direction * SPEEDS[gait], 30.0 * delta)
	velocity = Vector3(pace.x, velocity.y, pace.y) + get_gravity() * delta
	if direction != Vector2.ZERO:
		rotation.y = lerp_angle(rotation.y, atan2(-direction.x, -direction.y), 14.0 * delta)
	var falling_speed := -velocity.y
	move_and_slide()
	if not is_on_floor():
		return
	if falling_speed > 6.5:
		ProwlServer.make_noise(self, FOOTSTEP_RADII[Gait.RUN], &"landing")
	_since_footstep += Vector2(velocity.x, velocity.z).length() * delta
	if _since_footstep > STRIDE:
		_since_footstep = 0.0
		if gait != Gait.SNEAK:
			ProwlServer.make_noise(self, FOOTSTEP_RADII[gait], &"footstep")


func _nearest_handle() -> Handle:
	var chest := global_position + Vector3.UP
	var nearest: Handle = null
	var least := INF
	for candidate: Handle in get_tree().get_nodes_in_group(&"handles"):
		var distance := chest.distance_to(candidate.global_position)
		if not candidate.prompt or distance > minf(least, candidate.reach):
			continue
		var ray := PhysicsRayQueryParameters3D.create(chest, candidate.global_position, WORLD_LAYER)
		if get_world_3d().direct_space_state.intersect_ray(ray).is_empty():
			nearest = candidate
			least = distance
	return nearest
