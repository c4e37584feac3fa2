name: Release

on:
  push:
    tags: ["v*"]
  workflow_dispatch:

permissions: {}

defaults:
  run:
    shell: bash

jobs:
  build:
    strategy:
      matrix:
        # The oldest images, because a binary needs the C library of the system that built it.
        runner: [ubuntu-22.04, ubuntu-22.04-arm, macos-14, windows-2022]
    runs-on: ${{ matrix.runner }}
    permissions:
      contents: read
    steps:
      - uses: actions/checkout@3d3c42e5aac5ba805825da76410c181273ba90b1 # v7.0.1
        with:
          persist-credentials: false

      - name: Build the archive and try it
        run: |
          rustup update stable
          scripts/archive dist
          mkdir unpacked
          tar --extract --gzip --strip-components 1 --directory unpacked --file dist/*.tar.gz
          scripts/smoke-test "$PWD/unpacked/comgen"

      - name: Build the wheel and try it
        run: |
          python3 -m venv environment || python -m venv environment
          bin=$(dirname "$PWD"/environment/*/activate)
          "$bin/python" -m pip install maturin
          "$bin/maturin" build --release --out dist
          "$bin/python" -m pip install dist/comgen-*.whl
          scripts/smoke-test "$bin/comgen"

      # The runner has no GPU, so this shows only that the CUDA variant installs and runs on the CPU.
      - name: Build the CUDA wheel and try it
        if: runner.arch == 'X64'
        run: |
          bin=$(dirname "$PWD"/environment/*/activate)
          (cd packaging/cuda && "$bin/maturin" build --release --out ../../dist)
          "$bin/python" -m pip uninstall --yes comgen onnxruntime
          "$bin/python" -m pip install dist/comgen_cuda-*.whl
          scripts/smoke-test "$bin/comgen"

      - uses: actions/upload-artifact@bbbca2ddaa5d8feaa63e36b76fdaad77386f024f # v7.0.0
        with:
          name: ${{ matrix.runner }}
          path: dist

  publish:
    if: github.ref_type == 'tag'
    needs: build
    runs-on: ubuntu-latest
    permissions:
      actions: read # to download the builds
      contents: write # to create the release
    env:
      GH_TOKEN: ${{ github.token }}
      GH_REPO: ${{ github.repository }}
    steps:
      - name: Create the release
        run: |
          gh run download "$GITHUB_RUN_ID" --dir dist
          # The action looks for the archive under the tag of its own version.
          ls dist/*/"comgen-${GITHUB_REF_NAME#v}-linux-x86_64.tar.gz"
          gh release create "$GITHUB_REF_NAME" --verify-tag --generate-notes dist/*/*
