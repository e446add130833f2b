# Shared by the commands in scripts/. Source it; do not run it.
set -euo pipefail

repo=$(cd "$(dirname "${BASH_SOURCE[0]}")/../.." && pwd)
cache=${PROWL_CACHE:-${XDG_CACHE_HOME:-$HOME/.cache}/prowl}
target=${CARGO_TARGET_DIR:-$repo/target}

die() {
  echo "prowl: $*" >&2
  exit 1
}

has() { command -v "$1" >/dev/null; }

# Whether a Godot executable is version 4.MINOR or a later 4.
godot_at_least() {
  local version
  version=$("$1" --headless --version 2>/dev/null | tail -n 1) || return 1
  [[ $version =~ ^4\.([0-9]+) ]] && ((BASH_REMATCH[1] >= $2))
}

# Runs a command for at most SECONDS, where the system can enforce that.
within() {
  if has timeout; then timeout --kill-after=10 "$@"; else "${@:2}"; fi
}

# Runs a command on the display, or on a virtual one if there is none.
on_display() {
  if [[ $(uname -s) != Linux || -n ${DISPLAY:-} ]]; then
    "$@"
  else
    has xvfb-run || die "there is no display. Install a virtual one: 'apt install xvfb libgl1-mesa-dri'."
    xvfb-run -a -s '-screen 0 1600x1000x24' "$@"
  fi
}

# Imports a project's assets. Godot aborts on exit from a first import that discovers an extension,
# so the extension is listed beforehand.
import_project() {
  mkdir -p "$1/.godot"
  echo res://addons/prowl/prowl.gdextension >"$1/.godot/extension_list.cfg"
  within 300 "$GODOT" --headless --path "$1" --import >"$1/.godot/import.log" 2>&1 ||
    die "Godot could not import $1; see $1/.godot/import.log"
}

# Makes a view of godot-project with other settings, so that several can run at once, and prints
# its folder. Each further argument is a line of override.cfg.
project_with() {
  local folder=$target/projects/$1 entry
  shift
  rm -rf "$folder"
  mkdir -p "$folder"
  for entry in "$repo"/godot-project/* "$repo/godot-project/.godot"; do ln -s "$entry" "$folder/"; done
  printf '%s\n' "$@" >"$folder/override.cfg"
  echo "$folder"
}

# Sets GODOT, builds the addon and imports godot-project.
prepare() {
  GODOT=$("$repo/scripts/get-godot")
  export GODOT
  "$repo/scripts/build"
  import_project "$repo/godot-project"
}

# The libraries that prowl.gdextension lists, each after its platform. A platform's name is its
# feature tags without "nothreads", since no platform has a library of each kind.
libraries() {
  sed -n -e 's|^web\.nothreads\.|web.|' -e 's|^\(.*\) = "bin/\(.*\)"|\1 \2|p' "$repo/addons/prowl/prowl.gdextension"
}
platforms() { libraries | cut -d ' ' -f 1; }
library_of() { libraries | sed -n "s|^$1 ||p"; }
