extends CharacterBody3D
## A rigged figure with one walk cycle, which is driven by its velocity or moves it by root motion.

const CYCLE := 1.2
const BONES := [
	["Root", -1, Vector3.ZERO, Vector3.ZERO],
	["Hips", 0, Vector3(0, 0.9, 0), Vector3(0.4, -0.6, 0.22)],
	["Head", 1, Vector3(0, 0.85, 0), Vector3(0.22, 0.22, 0.24)],
	["LeftThigh", 1, Vector3(-0.11, 0, 0), Vector3(0.15, 0.45, 0.15)],
	["LeftShin", 3, Vector3(0, -0.45, 0), Vector3(0.12, 0.45, 0.12)],
	["RightThigh", 1, Vector3(0.11, 0, 0), Vector3(0.15, 0.45, 0.15)],
	["RightShin", 5, Vector3(0, -0.45, 0), Vector3(0.12, 0.45, 0.12)],
]

var agent := PursuitAgent.new()
var player := AnimationPlayer.new()
var skeleton := Skeleton3D.new()


func _init(uses_root_motion):
	var shape = CollisionShape3D.new()
	shape.shape = CapsuleShape3D.new()
	shape.shape.radius = 0.35
	shape.shape.height = 1.8
	shape.position.y = 0.9
	skeleton.name = "Rig"
	for bone in BONES:
		_add_bone(bone[0], bone[1], bone[2], bone[3])
	player.add_animation_library("", AnimationLibrary.new())
	player.get_animation_library("").add_animation("walk", _walk_cycle())
	player.root_motion_track = "Rig:Root"
	player.callback_mode_process = AnimationMixer.ANIMATION_CALLBACK_MODE_PROCESS_MANUAL
	player.autoplay = "walk"
	agent.move_parent = not uses_root_motion
	for child in [shape, skeleton, player, agent]:
		add_child(child)


## Physics on its own thread takes a body in a tick later.
func _ready():
	set_physics_process(false)
	await get_tree().physics_frame
	set_physics_process(true)


func _physics_process(delta):
	if agent.move_parent:
		player.advance(delta * velocity.length() / CYCLE if is_on_floor() else 0.0)
		return
	var wanted = agent.get_desired_velocity()
	if wanted:
		var turn = angle_difference(rotation.y, atan2(-wanted.x, -wanted.z))
		rotation.y += clampf(turn, -1, 1) * deg_to_rad(agent.max_turn_speed) * delta
	player.advance(delta * wanted.length() / CYCLE)
	agent.move(basis * player.get_root_motion_position() / delta, delta)


func _add_bone(bone_name, parent, rest, size):
	var index = skeleton.get_bone_count()
	skeleton.add_bone(bone_name)
	skeleton.set_bone_parent(index, parent)
	skeleton.set_bone_rest(index, Transform3D(Basis(), rest))
	skeleton.reset_bone_pose(index)
	var joint = BoneAttachment3D.new()
	var limb = MeshInstance3D.new()
	limb.mesh = BoxMesh.new()
	limb.mesh.size = size.abs()
	limb.position.y = -size.y / 2
	joint.bone_name = bone_name
	joint.add_child(limb)
	skeleton.add_child(joint)


func _walk_cycle():
	var walk = Animation.new()
	walk.loop_mode = Animation.LOOP_LINEAR
	walk.track_set_path(walk.add_track(Animation.TYPE_POSITION_3D), "Rig:Root")
	walk.position_track_insert_key(0, 0, Vector3.ZERO)
	walk.position_track_insert_key(0, 1, Vector3.FORWARD * CYCLE)
	for index in range(3, 7):
		var track = walk.add_track(Animation.TYPE_ROTATION_3D)
		walk.track_set_path(track, "Rig:" + BONES[index][0])
		for key in 8:
			var phase = key * TAU / 8 + (PI if index > 4 else 0.0)
			var angle = 0.45 * sin(phase) + 0.2 if index % 2 else -0.4 * (cos(phase) + 1)
			walk.rotation_track_insert_key(track, key / 8.0, Quaternion(Vector3.RIGHT, angle))
	return walk
