appId: org.canvass.console
productName: Canvass
directories:
  output: release
  # Not resources/: electron-builder leaves this folder out of the app, and the window needs the icon.
  buildResources: build
icon: resources/icon.png
files:
  - dist/**
  - resources/icon.png
  # Version 12 is for plain Node 20 only, and a build/ folder would override version 13's prebuilt binaries.
  - '!node_modules/better-sqlite3-node20/**'
  - '!node_modules/better-sqlite3/{build,deps,src}/**'
npmRebuild: false
asarUnpack:
  - node_modules/better-sqlite3/**
electronFuses:
  # The SQL console forks the app as plain Node.
  runAsNode: true
  enableNodeOptionsEnvironmentVariable: false
  resetAdHocDarwinSignature: true
mac:
  target: dmg
  category: public.app-category.developer-tools
win:
  target: nsis
linux:
  # The .deb installs the AppArmor profile that Chromium's sandbox needs on Ubuntu 24.04.
  target: [deb, AppImage]
  category: Development
  maintainer: The Canvass authors
extraMetadata:
  author: The Canvass authors
  # A .deb must name a home page, and the project has none of its own.
  homepage: https://a2a-protocol.org/
