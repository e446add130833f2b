extends Timer
## A baton or a rifle, which is used for as long as its guard attacks.

const Figure := preload("figure.gd")
const Thief := preload("thief.gd")

@onready var _mind: ProwlGuard = $"../ProwlGuard"
@onready var _figure: Figure = $"../Figure"
@onready var _tracer: Node3D = $Tracer


func _ready() -> void:
	_mind.attack_started.connect(start.bind(0.5).unbind(1))
	_mind.attack_ended.connect(stop)
	timeout.connect(_on_timeout)


func _on_timeout() -> void:
	var thief := _mind.get_target() as Thief
	if not thief or _mind.is_taking_cover():
		return
	if _mind.role == ProwlGuard.RANGED:
		_shoot_at(thief)
		start(1.8)
	else:
		_figure.strike()
		thief.take_damage()
		start(1.3)


## A shot is aimed at the chest, and stops at whatever covers that.
func _shoot_at(thief: Thief) -> void:
	var muzzle := _figure.to_global(Vector3(0.2, 1.45, -0.3))
	var point := (thief.get_node("Shape") as Node3D).global_position + Vector3.UP * 0.3
	var ray := PhysicsRayQueryParameters3D.create(muzzle, point, Thief.WORLD_LAYER)
	var cover := _figure.get_world_3d().direct_space_state.intersect_ray(ray)
	_tracer.global_transform = Transform3D(Basis.looking_at(point - muzzle), muzzle)
	_tracer.scale.z = maxf(muzzle.distance_to(cover.get("position", point)), 0.01)
	_tracer.show()
	create_tween().tween_callback(_tracer.hide).set_delay(0.1)
	ProwlServer.make_noise(get_parent(), 20.0, &"gunshot")
	if cover.is_empty():
		thief.take_damage()
