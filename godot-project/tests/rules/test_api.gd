extends "../support/case.gd"
## Games depend on every line of api.txt. After adding to the API, run scripts/test with
## PROWL_EXTEND_API=1, which adds the new lines and never removes one.

const Api := preload("../support/api.gd")
const SNAPSHOT := "res://tests/rules/api.txt"


func test_nothing_is_removed_changed_or_unrecorded():
	var promised = Array(FileAccess.get_file_as_string(SNAPSHOT).split("\n", false))
	var current = Api.snapshot()
	var added = current.filter(func(line): return not line in promised)
	same(promised.filter(func(line): return not line in current), [], "removed or changed")
	if OS.get_environment("PROWL_EXTEND_API") == "1" and added:
		promised.append_array(added)
		promised.sort()
		FileAccess.open(SNAPSHOT, FileAccess.WRITE).store_string("\n".join(promised) + "\n")
	else:
		same(added, [], "not in api.txt")
