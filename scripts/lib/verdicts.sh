# Judges the logs of Godot's runs, and sums them up. Source it after common.sh, and set `logs` and `time_limit`.

# Runs a command that starts Godot, and leaves a verdict on its log. Usage: judge NAME COMMAND...
judge() {
  local run=$1 status=0
  shift
  within "$time_limit" "$@" >"$logs/$run.log" 2>&1 </dev/null || status=$?
  awk -v run="$run" -v status=$status -f "$repo/scripts/lib/check-log.awk" "$logs/$run.log" >"$logs/$run.verdict"
}

# Prints the names of the demos that play by themselves. Usage: demo_names PROJECT
demo_names() {
  local folder name
  for folder in "$1"/demos/*/; do
    name=$(basename "$folder")
    [[ ! -e $folder/$name.tscn || $name == menu ]] || echo "$name"
  done
}

# Prints each run's failures and the totals. It fails unless all have passed.
sum_up() {
  local passed=0 failed=0 verdict run_passed run_failed
  for verdict in "$logs"/*.verdict; do
    sed '$d' "$verdict" | awk '!seen[$0]++ && shown++ < 12'
    read -r run_passed run_failed < <(tail -n 1 "$verdict")
    printf '%-28s %4d ok, %d not\n' "$(basename "$verdict" .verdict)" "$run_passed" "$run_failed"
    passed=$((passed + run_passed)) failed=$((failed + run_failed))
  done
  ((failed == 0)) || echo "The logs are in $logs"
  echo "$passed passed, $failed failed"
  ((failed == 0 && passed > 0))
}
