name: Build

on:
  push:
    branches: [main]
    tags: ["v*"]
  pull_request:

permissions:
  contents: read

jobs:
  test:
    runs-on: ubuntu-24.04
    steps:
      - uses: actions/checkout@v4
      - run: rustup update stable && rustup default stable
      - run: sudo apt-get update && sudo apt-get install --yes xvfb libgl1-mesa-dri
      - run: .ci/run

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
          - { platform: macos, os: macos-14 }
    runs-on: ${{ matrix.os }}
    steps:
      - uses: actions/checkout@v4
      - run: rustup update stable && rustup default stable
      - if: matrix.packages
        run: sudo apt-get update && sudo apt-get install --yes ${{ matrix.packages }}
      - run: scripts/lib/build-for ${{ matrix.platform }} libraries
      - uses: actions/upload-artifact@v4
        with:
          name: library-${{ matrix.platform }}
          path: libraries/
          if-no-files-found: error

  package:
    needs: [test, library]
    runs-on: ubuntu-24.04
    steps:
      - uses: actions/checkout@v4
      - run: rustup update stable && rustup default stable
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
