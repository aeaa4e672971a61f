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
      - run: npm run package

      - name: Install and start the .deb
        if: runner.os == 'Linux'
        run: |
          sudo apt-get install -y ./release/*.deb
          # The .deb brings an AppArmor profile for the sandbox. The checkout needs the restriction lifted.
          CANVASS_APPS=/opt/Canvass/canvass-desktop xvfb-run --auto-servernum npx vitest run test/shell/launch.slow.test.ts -t /opt/
          sudo sysctl -w kernel.apparmor_restrict_unprivileged_userns=0
          echo "CANVASS_APPS=/opt/Canvass/canvass-desktop" >> "$GITHUB_ENV"
          echo "CANVASS_COMMANDS=/usr/bin/canvass" >> "$GITHUB_ENV"
          echo "WITH_DISPLAY=xvfb-run --auto-servernum" >> "$GITHUB_ENV"
      - name: Install from the disk image
        if: runner.os == 'macOS'
        run: |
          hdiutil attach release/*.dmg -mountpoint /Volumes/Canvass
          cp -R /Volumes/Canvass/Canvass.app /Applications/
          sudo mkdir -p /usr/local/bin
          sudo ln -s /Applications/Canvass.app/Contents/Resources/bin/canvass /usr/local/bin/
          echo "CANVASS_APPS=/Applications/Canvass.app/Contents/MacOS/Canvass" >> "$GITHUB_ENV"
          echo "CANVASS_COMMANDS=/usr/local/bin/canvass" >> "$GITHUB_ENV"
      - name: Run the installer
        if: runner.os == 'Windows'
        run: |
          Start-Process (Get-Item release\*Setup*.exe) -ArgumentList /S -Wait
          "CANVASS_APPS=$env:LOCALAPPDATA\Programs\canvass\Canvass.exe" >> $env:GITHUB_ENV
          "CANVASS_COMMANDS=$env:LOCALAPPDATA\Microsoft\WindowsApps\canvass.cmd" >> $env:GITHUB_ENV

      - name: Run the demo in the checkout's app, and in each package's window and command
        shell: bash
        run: ${WITH_DISPLAY:-} npx vitest run test/shell/launch.slow.test.ts
      - uses: actions/upload-artifact@v4
        with:
          name: canvass-${{ runner.os }}
          if-no-files-found: error
          path: |
            release/*.deb
            release/*.dmg
            release/*.exe
