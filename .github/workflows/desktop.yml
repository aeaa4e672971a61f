name: Desktop app

on:
  push:
    branches: [main]
  pull_request:

permissions:
  contents: read

jobs:
  launch-and-package:
    strategy:
      fail-fast: false
      matrix:
        os: [ubuntu-latest, macos-latest, windows-latest]
    runs-on: ${{ matrix.os }}
    env:
      # A missing binary must fail here, where elsewhere it skips the test.
      CANVASS_REQUIRE_ELECTRON: '1'
      CSC_IDENTITY_AUTO_DISCOVERY: 'false'
    steps:
      - uses: actions/checkout@v5
      - uses: actions/setup-node@v5
        with:
          node-version: 24
      - run: npm ci
      - name: Download Electron
        run: node -p "require('electron')"
      - name: Launch the app
        if: runner.os == 'Linux'
        run: |
          sudo sysctl -w kernel.apparmor_restrict_unprivileged_userns=0
          xvfb-run --auto-servernum npx vitest run test/shell/launch.test.ts
      - name: Launch the app
        if: runner.os != 'Linux'
        run: npx vitest run test/shell/launch.test.ts
      - run: npm run package
      - uses: actions/upload-artifact@v4
        with:
          name: canvass-${{ runner.os }}
          if-no-files-found: error
          path: |
            release/*.deb
            release/*.AppImage
            release/*.dmg
            release/*.exe
