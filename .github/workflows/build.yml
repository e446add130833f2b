name: Build

on:
  push:
    branches: [main]
    tags: ["v*"]
  pull_request:

permissions:
  contents: read

env:
  # The web library needs unstable options, and each release of clippy brings new warnings.
  RUSTUP_TOOLCHAIN: 1.95.0
  OLDEST_GODOT: 4.3-stable

jobs:
  test:
    runs-on: ubuntu-24.04
    steps:
      - uses: actions/checkout@v4
      - run: rustup toolchain install "$RUSTUP_TOOLCHAIN" --profile minimal --component clippy,rustfmt
      - run: sudo apt-get update && sudo apt-get install --yes xvfb libgl1-mesa-dri
      - run: .ci/run

  oldest-godot:
    runs-on: ubuntu-24.04
    steps:
      - uses: actions/checkout@v4
      - run: rustup toolchain install "$RUSTUP_TOOLCHAIN" --profile minimal
      - run: sudo apt-get update && sudo apt-get install --yes xvfb libgl1-mesa-dri
      - name: Fetch Godot
        run: |
          program="Godot_v${OLDEST_GODOT}_linux.x86_64"
          cd "$RUNNER_TEMP"
          curl --fail --location --remote-name "https://github.com/godotengine/godot/releases/download/$OLDEST_GODOT/$program.zip"
          unzip "$program.zip"
          echo "GODOT=$RUNNER_TEMP/$program" >>"$GITHUB_ENV"
      - run: scripts/test

  no-threads:
    runs-on: ubuntu-24.04
    steps:
      - uses: actions/checkout@v4
      - run: rustup toolchain install "$RUSTUP_TOOLCHAIN" --profile minimal
      - run: scripts/test --no-threads

  library:
    strategy:
      fail-fast: false
      matrix:
        include:
          # An old Ubuntu, so that the libraries load with an old glibc.
          - { platform: linux.x86_64, os: ubuntu-22.04 }
          - { platform: linux.arm64, os: ubuntu-22.04, packages: g++-aarch64-linux-gnu }
          - { platform: windows.x86_64, os: ubuntu-24.04, packages: g++-mingw-w64-x86-64-posix }
          - { platform: android.arm64, os: ubuntu-24.04 }
          # scripts/lib/build-for sets the deployment targets.
          - { platform: macos, os: macos-15 }
    runs-on: ${{ matrix.os }}
    steps:
      - uses: actions/checkout@v4
      - run: rustup toolchain install "$RUSTUP_TOOLCHAIN" --profile minimal
      - if: matrix.packages
        run: sudo apt-get update && sudo apt-get install --yes ${{ matrix.packages }}
      - run: scripts/lib/build-for ${{ matrix.platform }} libraries
      - uses: actions/upload-artifact@v4
        with:
          name: library-${{ matrix.platform }}
          path: libraries/
          if-no-files-found: error

  web:
    runs-on: ubuntu-24.04
    steps:
      - uses: actions/checkout@v4
      - run: rustup toolchain install "$RUSTUP_TOOLCHAIN" --profile minimal --component rust-src
      - uses: mymindstorm/setup-emsdk@v14
        with:
          version: 4.0.9
      - run: scripts/lib/build-for web.wasm32 libraries
      - run: |
          zip=$(scripts/package --from libraries)
          scripts/test-platform --core web.wasm32 "$zip"
      - uses: actions/upload-artifact@v4
        with:
          name: library-web.wasm32
          path: libraries/
          if-no-files-found: error

  package:
    needs: [test, no-threads, library, web]
    runs-on: ubuntu-24.04
    steps:
      - uses: actions/checkout@v4
      - run: rustup toolchain install "$RUSTUP_TOOLCHAIN" --profile minimal
      - run: sudo apt-get update && sudo apt-get install --yes mingw-w64-common
      - uses: actions/download-artifact@v4
        with:
          pattern: library-*
          path: libraries
          merge-multiple: true
      - name: Pack the zip, and play a guard from it
        run: |
          PROWL_ZIP=$(scripts/package --from libraries)
          GODOT=$(scripts/get-godot)
          export PROWL_ZIP GODOT
          scripts/lib/test-install
      - uses: actions/upload-artifact@v4
        with:
          name: prowl
          path: dist/*.zip
          if-no-files-found: error
