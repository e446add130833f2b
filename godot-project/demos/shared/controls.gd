extends RefCounted
## The keyboard, and whether a script plays in its place.


static func is_scripted() -> bool:
	return DisplayServer.get_name() == "headless" or "--scripted" in OS.get_cmdline_user_args()


## WASD or the arrow keys, with y pointing down the screen.
static func direction() -> Vector2:
	var right := _held(KEY_D, KEY_RIGHT) - _held(KEY_A, KEY_LEFT)
	var down := _held(KEY_S, KEY_DOWN) - _held(KEY_W, KEY_UP)
	return Vector2(right, down).limit_length()


static func is_press(event: InputEvent, key: Key) -> bool:
	var press := event as InputEventKey
	return press != null and press.pressed and not press.echo and press.physical_keycode == key


static func _held(key: Key, other_key: Key) -> float:
	return float(Input.is_physical_key_pressed(key) or Input.is_physical_key_pressed(other_key))
