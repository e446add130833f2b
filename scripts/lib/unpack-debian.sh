# Runs programs from a newer Debian than the host's, without installing them. Source it; do not run it.
# It needs apt and Debian's keyring, and changes nothing outside the folder that it is given.
set -euo pipefail

# Sets `prefix`, and has `private_apt` read one suite. KIND is deb or deb-src. Usage: use_suite FOLDER SUITE KIND
use_suite() {
  local mirror
  mkdir -p "$1"/apt/{lists,archives}/partial
  prefix=$(realpath "$1")
  mirror=$(apt-get indextargets --no-release-info --format '$(REPO_URI)' | grep -m1 '/debian/$')
  echo "$3 [signed-by=/usr/share/keyrings/debian-archive-keyring.gpg] $mirror $2 main" >"$prefix/apt/sources.list"
  private_apt update
}

# Sets `prefix`, `root` and `libs`. Usage: unpack_debian FOLDER SUITE PACKAGE...
unpack_debian() {
  local deb
  use_suite "$1" "$2" deb
  root=$prefix/root
  libs=$root/usr/lib/$(uname -m)-linux-gnu
  mkdir -p "$root" "$prefix/bin"
  private_apt install -y --download-only --no-install-recommends "${@:3}" patchelf
  for deb in "$prefix"/apt/archives/*.deb; do dpkg-deb -x "$deb" "$root"; done
  rm -rf "$prefix/apt"
}

private_apt() {
  apt-get -qq -o Dir::Etc::sourcelist="$prefix/apt/sources.list" -o Dir::Etc::sourceparts=- \
    -o Dir::State::lists="$prefix/apt/lists" -o Dir::State::status=/dev/null \
    -o Dir::Cache="$prefix/apt" -o Debug::NoLocking=1 -o APT::Sandbox::User="$(id -un)" "$@" >&2
}

patch_elf() { "$libs"/ld-linux-*.so.* --library-path "$libs" "$root/usr/bin/patchelf" "$@"; }

# The programs need a newer glibc than the host's, so they get the unpacked loader and libraries.
use_unpacked_libraries() {
  patch_elf --set-interpreter "$libs"/ld-linux-*.so.* "$1"
  patch_elf --force-rpath --set-rpath "$libs:$libs/pulseaudio" "$1"
}
