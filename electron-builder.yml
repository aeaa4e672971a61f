appId: org.canvass.console
productName: Canvass
directories:
  output: release
  # Not resources/: electron-builder leaves this folder out of the app, and the window needs the icon.
  buildResources: build
icon: resources/icon.png
files:
  - dist/**
  - '!dist/types/**'
  - resources/icon.png
  # Version 12 is for plain Node 20 only, and a build/ folder would override version 13's prebuilt binaries.
  - '!node_modules/better-sqlite3-node20/**'
  - '!node_modules/better-sqlite3/{build,deps,src}/**'
extraResources:
  - { from: build/bin, to: bin }
npmRebuild: false
asarUnpack:
  - node_modules/better-sqlite3/**
electronFuses:
  # The command line and the SQL console run the app as plain Node.
  runAsNode: true
  # Without it, Electron also drops NODE_EXTRA_CA_CERTS.
  enableNodeOptionsEnvironmentVariable: true
  grantFileProtocolExtraPrivileges: false
  onlyLoadAppFromAsar: true
  resetAdHocDarwinSignature: true
mac:
  target: dmg
  category: public.app-category.developer-tools
win:
  target: nsis
linux:
  # The .deb installs the AppArmor profile that Chromium's sandbox needs on Ubuntu 24.04.
  # An AppImage cannot, and would start without the sandbox there.
  target: deb
  # The name "canvass" is the command line's.
  executableName: canvass-desktop
  category: Development
  maintainer: The Canvass authors
deb:
  # Electron links these two libraries, and electron-builder's own list lacks them.
  fpm: [--depends, libasound2t64 | libasound2, --depends, libgbm1, build/deb/canvass=/usr/bin/canvass]
extraMetadata:
  author: The Canvass authors
  # Ties the window and its progress bar to the launcher.
  desktopName: canvass-desktop.desktop
  # A .deb must name a home page, and the project has none of its own.
  homepage: https://a2a-protocol.org/
