# Tests each change on three systems. A tag such as v0.1.0 also makes a draft release with archives and wheels.
name: build

on:
  push:
    branches: [main]
    tags: ["v*"]
  pull_request:
  workflow_dispatch:

permissions:
  contents: read

defaults:
  run:
    shell: bash

jobs:
  test:
    strategy:
      fail-fast: false
      matrix:
        os: [ubuntu-latest, macos-latest, windows-latest]
    runs-on: ${{ matrix.os }}
    steps:
      - uses: actions/checkout@v4
      - run: cargo test --workspace --locked
      - if: runner.os == 'Linux'
        run: |
          cargo fmt --check
          cargo clippy --workspace --all-targets --locked -- -D warnings
          cargo xtask miscompiled
          cargo xtask packages crates

  build:
    if: github.ref_type == 'tag' || github.event_name == 'workflow_dispatch'
    strategy:
      fail-fast: false
      matrix:
        include:
          - { os: ubuntu-24.04, target: x86_64-unknown-linux-gnu }
          - { os: ubuntu-24.04-arm, target: aarch64-unknown-linux-gnu }
          - { os: macos-15-intel, target: x86_64-apple-darwin }
          - { os: macos-15, target: aarch64-apple-darwin }
          - { os: windows-latest, target: x86_64-pc-windows-msvc }
    runs-on: ${{ matrix.os }}
    env:
      NAME: kferry-${{ matrix.target }}
    steps:
      - uses: actions/checkout@v4
      - uses: actions/setup-python@v5
        with:
          python-version: "3.12"
      # On Linux this builds in a container with an old glibc, so that the program runs on old systems too.
      - uses: PyO3/maturin-action@v1
        with:
          target: ${{ matrix.target }}
          manylinux: "2014"
          args: --release --out wheels
      - name: Use the wheel
        run: |
          python -m pip install --no-index --find-links wheels kferry
          cd "$RUNNER_TEMP"
          kferry port "$GITHUB_WORKSPACE/examples/vector_add.cu" -o vector_add.hip
          grep -q hipMalloc vector_add.hip
          kferry cc "$GITHUB_WORKSPACE/examples/blur.cl" -o blur.spv
          kferry aliases aliases
          aliases/spirv-val blur.spv --target-env opencl1.2
      - name: Make an archive of the same program
        run: |
          python -m zipfile --extract wheels/*.whl unpacked
          mkdir dist "$NAME"
          install -m 755 unpacked/*.data/scripts/kferry* "$NAME"
          cp -r README.md LICENSE-APACHE LICENSE-MIT docs examples "$NAME"
          if [ "$RUNNER_OS" = Windows ]; then
            python -m zipfile --create "dist/$NAME.zip" "$NAME"
          else
            tar czf "dist/$NAME.tar.gz" "$NAME"
          fi
          cp wheels/*.whl dist
      - if: matrix.target == 'x86_64-unknown-linux-gnu'
        run: pipx run maturin sdist --out dist
        env:
          CARGO_TARGET_DIR: ${{ runner.temp }}/sdist
      - uses: actions/upload-artifact@v4
        with:
          name: ${{ matrix.target }}
          path: dist

  release:
    if: github.ref_type == 'tag'
    needs: [test, build]
    runs-on: ubuntu-latest
    permissions:
      contents: write
    steps:
      - uses: actions/download-artifact@v4
        with:
          merge-multiple: true
      - run: |
          # The tag must name the version that was built.
          test -f "kferry-${GITHUB_REF_NAME#v}.tar.gz"
          sha256sum kferry-* >SHA256SUMS
          gh release create "$GITHUB_REF_NAME" --draft --generate-notes kferry-* SHA256SUMS
        env:
          GH_TOKEN: ${{ github.token }}
          GH_REPO: ${{ github.repository }}
