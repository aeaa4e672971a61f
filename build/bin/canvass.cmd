@echo off
rem The command line of an installed Canvass: the app's own program, run as plain Node.
setlocal
set ELECTRON_RUN_AS_NODE=1
"%~dp0..\..\Canvass.exe" "%~dp0..\app.asar\dist\cli.js" %*
