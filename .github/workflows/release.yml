# A tag vX.Y.Z drafts a release. Started by hand, it only leaves the files as the run's artifacts.
name: release

on:
  push:
    tags: ["v*"]
  workflow_dispatch:

permissions:
  contents: read

defaults:
  run:
    shell: bash

jobs:
  library:
    strategy:
      matrix:
        include:
          - { platform: linux-x86_64, runner: ubuntu-24.04 }
          - { platform: linux-aarch64, runner: ubuntu-24.04 }
          - { platform: macos-x86_64, runner: macos-15 }
          - { platform: macos-aarch64, runner: macos-15 }
    runs-on: ${{ matrix.runner }}
    steps:
      - uses: actions/checkout@v5
      - name: Check the tag
        if: github.ref_type == 'tag'
        run: |
          grep -qxF "version=${GITHUB_REF_NAME#v}" gradle.properties ||
            { echo "::error::$GITHUB_REF_NAME is not the version in gradle.properties"; exit 1; }
      - run: scripts/build-library ${{ matrix.platform }} build/native
      - uses: actions/upload-artifact@v5
        with:
          name: library-${{ matrix.platform }}
          path: build/native
          if-no-files-found: error

  # Each platform gathers dist/ around all four libraries, and runs what it is about to ship.
  package:
    needs: library
    strategy:
      matrix:
        include:
          - { platform: linux-x86_64, runner: ubuntu-24.04 }
          - { platform: linux-aarch64, runner: ubuntu-24.04-arm }
          - { platform: macos-x86_64, runner: macos-15-intel }
          - { platform: macos-aarch64, runner: macos-15 }
    runs-on: ${{ matrix.runner }}
    env:
      ORG_GRADLE_PROJECT_nativeLibraries: build/native
    steps:
      - uses: actions/checkout@v5
      - uses: actions/setup-java@v5
        with:
          distribution: temurin
          java-version: 17
      - uses: actions/download-artifact@v6
        with:
          pattern: library-*
          path: build/native
          merge-multiple: true
      - run: make package
      - run: scripts/test-embedding
      - run: scripts/demo.sh
      - run: mkdir -p build/release && cp build/erebus-${{ matrix.platform }}.tar.gz build/release
      - name: Pack the jar, and a Maven repository that holds it
        if: matrix.platform == 'linux-x86_64'
        run: |
          scripts/gradle publish -PmavenRepository=build/maven
          cp dist/erebus-flink.jar dist/erebus-flink-lib.jar build/release
          tar -czf build/release/erebus-maven.tar.gz -C build maven
      - uses: actions/upload-artifact@v5
        with:
          name: package-${{ matrix.platform }}
          path: build/release
          if-no-files-found: error

  draft:
    if: github.ref_type == 'tag'
    needs: package
    runs-on: ubuntu-24.04
    permissions:
      contents: write
    steps:
      - uses: actions/download-artifact@v6
        with:
          pattern: package-*
          merge-multiple: true
      - run: |
          sha256sum erebus-* >SHA256SUMS
          gh release create "$GITHUB_REF_NAME" --draft --verify-tag --generate-notes erebus-* SHA256SUMS
        env:
          GH_REPO: ${{ github.repository }}
          GH_TOKEN: ${{ github.token }}
