name: Test and bundle

on:
  push:
    branches: [main]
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
        system: [ubuntu-24.04, windows-2025, macos-15]
    runs-on: ${{ matrix.system }}
    timeout-minutes: 120
    env:
      EXTRA_PACKAGES: fonts-noto-core fonts-noto-cjk strace
    steps:
      - uses: actions/checkout@v5
      - uses: actions/setup-python@v6
        with:
          python-version: "3.12"
      - if: runner.os == 'Linux'
        run: make lint
      - run: python3 project.py test

  bundle:
    strategy:
      fail-fast: false
      matrix:
        system: [ubuntu-24.04, windows-2025, macos-15]
    runs-on: ${{ matrix.system }}
    timeout-minutes: 120
    steps:
      - uses: actions/checkout@v5
      - uses: actions/setup-python@v6
        with:
          python-version: "3.12"

      # An artifact loses links and permissions, so each folder goes into an archive.
      - name: Bundle for Linux, and check it
        if: runner.os == 'Linux'
        run: |
          make bundle
          sudo make bundle-check  # Ubuntu lets only root take a program's network away
          tar -C dist -czf dist/xai-desktop-linux.tar.gz xai-desktop

      - name: Bundle for macOS, and try it
        if: runner.os == 'macOS'
        run: |
          python3 project.py bundle
          "dist/XAI Desktop.app/Contents/MacOS/xai-desktop" decide --example loans --row 0 --letter letter.pdf
          ditto -c -k --keepParent "dist/XAI Desktop.app" dist/xai-desktop-macos.zip

      - name: Build the Windows installer
        if: runner.os == 'Windows'
        run: |
          choco install nsis --yes --no-progress
          python3 project.py installer

      - name: Install it, try it, and uninstall it
        if: runner.os == 'Windows'
        shell: pwsh
        run: |
          $folder = "$env:LOCALAPPDATA\Programs\XAI Desktop"
          Start-Process (Get-Item dist\*-setup.exe).FullName /S -Wait
          & "$folder\xai-desktop.exe" decide --example loans --row 0 --letter letter.pdf
          if ($LASTEXITCODE) { exit $LASTEXITCODE }
          Start-Process "$folder\Uninstall XAI Desktop.exe" /S -Wait
          if (Test-Path $folder) { throw "The uninstaller left $folder" }

      - uses: actions/upload-artifact@v4
        with:
          name: xai-desktop-${{ runner.os }}
          path: dist/xai-desktop-*
          if-no-files-found: error
