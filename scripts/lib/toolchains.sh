# Compilers for other platforms. Source it after common.sh; do not run it.

conda_rust=1.94.0
emscripten_version=4.0.9
host=$(rustc -vV | sed -n 's/^host: //p')
# Panic messages would otherwise hold the builder's folders.
flags=("--remap-path-prefix=$HOME=~" "--remap-path-prefix=$target=target")
options=(--profile dist --locked --manifest-path "$repo/Cargo.toml")
# Whether to compile the standard library even where a ready-made one is to be had.
needs_own_std=false

has_std() { compgen -G "$(rustc --print target-libdir --target "$1")/libstd-*" >/dev/null; }
has_rust_source() { [[ -d $(rustc --print sysroot)/lib/rustlib/src ]]; }

# Installs packages into the cache folder, once, and puts them on the PATH. Usage: use_conda NAME REMEDY PACKAGE...
use_conda() {
  local prefix=$cache/$1
  if [[ ! -e $prefix/complete ]]; then
    has micromamba || die "$2, or install micromamba."
    rm -rf "$prefix"
    micromamba create --quiet --yes --prefix "$prefix" --override-channels --channel conda-forge "${@:3}" >&2
    touch "$prefix/complete"
  fi
  PATH=$prefix/bin:$PATH
}

use_conda_emscripten() {
  local remedy="Emscripten is missing. Install it from emscripten.org"
  use_conda "emscripten-$emscripten_version" "$remedy" emscripten=$emscripten_version
  # The Binaryen in Emscripten's package is too old for the options that emcc passes to it.
  use_conda binaryen-121 "$remedy" binaryen=121
  export EM_BINARYEN_ROOT=$cache/binaryen-121
}

# Usage: use_compilers TRIPLE C_COMPILER C++_COMPILER REMEDY
use_compilers() {
  local name=${1//-/_}
  has "$3" || die "$3 is missing, and $1 needs it. $4"
  export "CC_$name=$2" "CXX_$name=$3" "CARGO_TARGET_$(tr '[:lower:]' '[:upper:]' <<<"$name")_LINKER=$2"
}

# Sets `triple`, and the environment for it.
use_platform() {
  local machine tools
  case $1 in
    linux.x86_64 | linux.arm64)
      machine=$(sed 's/linux\.//; s/arm64/aarch64/' <<<"$1")
      triple=$machine-unknown-linux-gnu
      [[ $triple == "$host" ]] ||
        use_compilers "$triple" "$machine"-linux-gnu-{gcc,g++} "Run 'apt install g++-${machine/_/-}-linux-gnu'."
      ;;
    windows.x86_64)
      triple=x86_64-pc-windows-gnu
      use_compilers $triple x86_64-w64-mingw32-{gcc,g++} "Run 'apt install g++-mingw-w64-x86-64-posix'."
      # Players do not have MinGW's DLLs.
      export CXXSTDLIB_x86_64_pc_windows_gnu=static:-bundle=stdc++
      ;;
    android.arm64)
      triple=aarch64-linux-android
      tools=$(echo "${ANDROID_NDK_HOME:-ndk}"/toolchains/llvm/prebuilt/*/bin)
      use_compilers $triple "$tools"/aarch64-linux-android24-clang{,++} "Set ANDROID_NDK_HOME."
      # An exported game has the C++ library of Godot's own NDK, which may be another.
      export AR_aarch64_linux_android=$tools/llvm-ar CXXSTDLIB_aarch64_linux_android=c++_static
      flags+=(-Clink-arg=-lc++abi '-Clink-arg=-Wl,-z,max-page-size=16384')
      ;;
    web.wasm32)
      triple=wasm32-unknown-emscripten
      has emcc || use_conda_emscripten
      export CARGO_TARGET_WASM32_UNKNOWN_EMSCRIPTEN_LINKER=$repo/scripts/lib/link-wasm
      options+=(--no-default-features)
      # recastnavigation-rs defines this as 0 for 32 bits, and then asks only whether it is defined.
      export CXXFLAGS_wasm32_unknown_emscripten=-UIS_ARCH_64
      ;;
    *) die "no platform is called '$1'. There are: $(platforms | xargs)" ;;
  esac
}

# Usage: cargo_for TRIPLE COMMAND [ARGUMENT...]
cargo_for() {
  local std=()
  if $needs_own_std || ! { has_std "$1" || rustup target add "$1" >/dev/null 2>&1; }; then
    has_rust_source || rustup component add rust-src >/dev/null 2>&1 ||
      use_conda "rust-$conda_rust" "Rust's source is missing. Run 'rustup component add rust-src'" {rust,rust-src}=$conda_rust
    export RUSTC_BOOTSTRAP=1
    std=(-Zbuild-std)
    [[ ${flags[*]} != *panic=abort* ]] || std=('-Zbuild-std=std,panic_abort')
  fi
  CARGO_ENCODED_RUSTFLAGS=$(IFS=$'\x1f' && echo "${flags[*]}") CARGO_TARGET_DIR=$target \
    cargo "$2" "${options[@]}" --target "$1" ${std[@]+"${std[@]}"} "${@:3}"
}

# Sets `wine` to the installed one, or else to Debian's, which is unpacked into the cache folder.
use_wine() {
  wine=$(command -v wine || echo "$cache/wine-debian/bin/wine")
  has wine || [[ -e $cache/wine-debian/complete ]] || "$repo/scripts/lib/unpack-debian-wine" "$cache/wine-debian" ||
    die "Wine is missing, and could not be unpacked. Install Wine 10 or later."
}

# Sets the environment for run-in-browser.js, whose libraries are installed into the cache folder.
use_browser() {
  has npm || die "Node.js is missing. Install it from nodejs.org."
  CHROMIUM=${CHROMIUM:-$(command -v chromium)} || die "Chromium is missing. Run 'apt install chromium', or set CHROMIUM."
  export CHROMIUM NODE_PATH=$cache/browser/node_modules
  [[ -d $NODE_PATH ]] || npm install --silent --prefix "$cache/browser" playwright-core@1 serve-handler@6
}
