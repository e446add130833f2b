extends RefCounted
## Keeps a run with threaded physics clear of a deadlock in Godot 4.6.3's command queue.
##
## A physics thread lets the tick begin just before it leaves its queue. A server call in that
## moment can wait for a reply that never comes. No pause is long enough on a busy machine, so this
## asks the system whether the threads have gone to sleep. Only Linux tells; elsewhere it pauses.

const OWN_STATUS := "/proc/thread-self/stat"

var _statuses = []


## Opens the status of the thread that frees it.
class Witness:
	var statuses

	func _notification(what):
		if what == NOTIFICATION_PREDELETE:
			statuses.append(FileAccess.open(OWN_STATUS, FileAccess.READ))


## Make it outside a tick, where the servers' commands run on their own threads.
func _init():
	if not FileAccess.file_exists(OWN_STATUS):
		return
	for server in [PhysicsServer2D, PhysicsServer3D]:
		var body = server.body_create()
		_entrust_witness(server, body)
		server.body_set_force_integration_callback(body, Callable())
		# A call with a result waits for those before it.
		server.body_get_mode(body)
		server.free_rid(body)


func wait_until_asleep():
	if _statuses.is_empty():
		OS.delay_usec(1)
	while _statuses.any(_is_awake):
		OS.delay_usec(1)


func _entrust_witness(server, body):
	var witness = Witness.new()
	witness.statuses = _statuses
	server.body_set_force_integration_callback(body, wait_until_asleep, witness)


static func _is_awake(status):
	status.seek(0)
	return not ") S " in status.get_buffer(4096).get_string_from_ascii()
