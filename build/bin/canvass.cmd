@echo off
rem The command line of an installed Canvass: the app's own program, run as plain Node.
setlocal
set ELECTRON_RUN_AS_NODE=1
rem The program writes UTF-8, so the console uses that code page until it ends. chcp must not consume piped input.
for /f "tokens=2 delims=:." %%p in ('chcp ^<nul') do set "codepage=%%p"
chcp 65001 <nul >nul
"%~dp0..\..\Canvass.exe" "%~dp0..\app.asar\dist\cli.js" %*
set "status=%errorlevel%"
chcp %codepage% <nul >nul
exit /b %status%
