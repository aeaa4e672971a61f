; WindowsApps is on every user's PATH, so the command needs no change to that variable.
!define CANVASS_COMMAND "$LOCALAPPDATA\Microsoft\WindowsApps\canvass.cmd"

!macro customInstall
  CreateDirectory "$LOCALAPPDATA\Microsoft\WindowsApps"
  FileOpen $0 "${CANVASS_COMMAND}" w
  ; Where it can be, the variable is left to cmd, which would misread a user name outside ASCII.
  StrCpy $1 $INSTDIR
  StrCmp $1 "$LOCALAPPDATA\Programs\${APP_FILENAME}" 0 +2
    StrCpy $1 "%LOCALAPPDATA%\Programs\${APP_FILENAME}"
  FileWrite $0 '@"$1\resources\bin\canvass.cmd" %*$\r$\n'
  FileClose $0
!macroend

!macro customUnInstall
  Delete "${CANVASS_COMMAND}"
!macroend
