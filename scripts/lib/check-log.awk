# Judges a Godot log. Prints a line for each failure, then "PASSED FAILED".
#
# The test runner writes "@test NAME", "@expect TEXT", "@allow TEXT", "@fail CAUSE" and "@done". Every error or
# warning must contain an expected or allowed text, and every expected text must appear exactly once.
# A log that is not the runner's counts as one test. `status` is Godot's exit status.

function fail(cause) {
  print "FAIL " run " " name ": " cause
  broken = 1
}

function close_test(   i) {
  for (i = 1; i <= expected_count; i++)
    if (!met[i]) fail("expected a message with: " expected[i])
  if (broken) failed++; else if (counted) passed++
  broken = 0; expected_count = 0; counted = 0; allowed_count = 0
}

function claim(line,   i) {
  for (i = 1; i <= expected_count; i++)
    if (!met[i] && index(line, expected[i])) return met[i] = 1
  return 0
}

function is_allowed(line,   i) {
  for (i = 1; i <= allowed_count; i++)
    if (index(line, allowed[i])) return 1
  return 0
}

BEGIN { name = "(start)" }
# Godot for Windows ends its lines with a carriage return too.
{ sub(/\r$/, "") }
/^Build configuration: .*single-threaded/ { is_single_threaded = 1 }
/^@test / { close_test(); name = substr($0, 7); counted = 1; has_tests = 1; next }
/^@expect / { expected[++expected_count] = substr($0, 9); met[expected_count] = 0; next }
/^@allow / { allowed[++allowed_count] = substr($0, 8); next }
/^@fail / { fail(substr($0, 7)); next }
/^@done/ { close_test(); name = "(exit)"; done = 1; next }
claim($0) || is_allowed($0) { next }
# Jolt says this of itself when a busy machine runs it faster than real time.
/Jolt Physics job system exceeded/ { next }
# An engine without threads never frees its own group tasks.
/Pages in use exist at exit in PagedAllocator: N16WorkerThreadPool5GroupE/ && is_single_threaded { next }
# A virtual display has no screen to wait for.
/Could not set V-Sync mode/ { next }
/(ERROR|WARNING):|panicked|[Ll]eaked|handle_crash/ { fail($0) }

END {
  if (status != 0) fail("Godot exited with status " status)
  if (has_tests && !done) fail("the run did not finish")
  if (!has_tests && !done) counted = 1
  close_test()
  print passed + 0, failed + 0
}
