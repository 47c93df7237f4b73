; Installs the bundle for one user. build.py runs this, and defines what it does not.

; Debian's NSIS can make a 64-bit installer, which Wine runs with no 32-bit half. NSIS for Windows
; makes 32-bit ones, which work as well.
!if /FileExists "${NSISDIR}/Stubs/lzma-amd64-unicode"
  Target amd64-unicode
!else
  Target x86-unicode
!endif
SetCompressor lzma
RequestExecutionLevel user
ManifestDPIAware true
AllowSkipFiles off

!include FileFunc.nsh
!include LogicLib.nsh
!include MUI2.nsh
!include WinVer.nsh
!include x64.nsh

!define NAME "XAI Desktop"
!define PROGRAM "XAI Desktop.exe"
!define UNINSTALLER "Uninstall XAI Desktop.exe"
!define LIST "xai-desktop-files.txt"
!define ENTRY "Software\Microsoft\Windows\CurrentVersion\Uninstall\xai-desktop"
!define CLASSES "Software\Classes"
!define REFUSED 2

Name "${NAME}"
OutFile "${SETUP}"
InstallDir "$LOCALAPPDATA\Programs\${NAME}"
InstallDirRegKey HKCU "${ENTRY}" InstallLocation
BrandingText "${NAME} ${VERSION}"

VIProductVersion "${VERSION}.0"
VIAddVersionKey /LANG=0 ProductName "${NAME}"
VIAddVersionKey /LANG=0 ProductVersion "${VERSION}"
VIAddVersionKey /LANG=0 FileDescription "${NAME} Setup"
VIAddVersionKey /LANG=0 FileVersion "${VERSION}"
VIAddVersionKey /LANG=0 LegalCopyright "See Licences.txt"

!define MUI_ICON "${ICON}"
!define MUI_UNICON "${ICON}"
!define MUI_WELCOMEFINISHPAGE_BITMAP "${MADE}\side.bmp"
!define MUI_WELCOMEPAGE_TITLE "${NAME} ${VERSION}"
!define MUI_WELCOMEPAGE_TEXT "$(welcome)"
!insertmacro MUI_PAGE_WELCOME
!define MUI_PAGE_CUSTOMFUNCTION_LEAVE CheckFolder
!insertmacro MUI_PAGE_DIRECTORY
!insertmacro MUI_PAGE_INSTFILES
!define MUI_FINISHPAGE_TITLE_3LINES
!define MUI_FINISHPAGE_RUN "$INSTDIR\${PROGRAM}"
!insertmacro MUI_PAGE_FINISH
!define MUI_UNCONFIRMPAGE_TEXT_TOP "$(kept)"
!insertmacro MUI_UNPAGE_CONFIRM
!insertmacro MUI_UNPAGE_INSTFILES

; Windows' own language chooses among these. The first is for all others.
!insertmacro MUI_LANGUAGE English
!insertmacro MUI_LANGUAGE Spanish
!insertmacro MUI_LANGUAGE German
!insertmacro MUI_LANGUAGE SimpChinese
!include words.nsh
!include "${MADE}\types.nsh"

Var Earlier  ; the folder of the copy that is installed now, if any

!macro Register extension
  StrCpy $0 "${CLASSES}\XAIDesktop.${extension}"
  WriteRegStr HKCU $0 "" "$(type_${extension})"
  WriteRegStr HKCU "$0\DefaultIcon" "" "$INSTDIR\${PROGRAM},0"
  WriteRegStr HKCU "$0\shell\open\command" "" '"$INSTDIR\${PROGRAM}" "%1"'
  WriteRegStr HKCU "${CLASSES}\.${extension}\OpenWithProgids" "XAIDesktop.${extension}" ""
  ; Another program's type stays its own, and ours is offered under "Open with".
  ReadRegStr $0 HKCU "${CLASSES}\.${extension}" ""
  ReadRegStr $1 HKLM "${CLASSES}\.${extension}" ""
  ${If} "$0$1" == ""
    WriteRegStr HKCU "${CLASSES}\.${extension}" "" "XAIDesktop.${extension}"
  ${EndIf}
!macroend

!macro Unregister extension
  DeleteRegKey HKCU "${CLASSES}\XAIDesktop.${extension}"
  DeleteRegValue HKCU "${CLASSES}\.${extension}\OpenWithProgids" "XAIDesktop.${extension}"
  DeleteRegKey /ifempty HKCU "${CLASSES}\.${extension}\OpenWithProgids"
  ReadRegStr $0 HKCU "${CLASSES}\.${extension}" ""
  ${If} $0 == "XAIDesktop.${extension}"
    DeleteRegValue HKCU "${CLASSES}\.${extension}" ""
  ${EndIf}
  DeleteRegKey /ifempty HKCU "${CLASSES}\.${extension}"
!macroend

!macro TellExplorer
  System::Call "shell32::SHChangeNotify(i 0x08000000, i 0, p 0, p 0)"
!macroend

!macro Refuse words
  MessageBox MB_OK|MB_ICONSTOP "${words}" /SD IDOK
  SetErrorLevel ${REFUSED}
  Quit
!macroend

; Windows lets nobody write to a program that is running.
!macro AwaitExit program
  ${DoWhile} ${FileExists} "${program}"
    SetFileAttributes "${program}" NORMAL
    ClearErrors
    FileOpen $0 "${program}" a
    ${IfNot} ${Errors}
      FileClose $0
      ${Break}
    ${EndIf}
    ${IfNot} ${Cmd} `MessageBox MB_RETRYCANCEL|MB_ICONINFORMATION "$(running)" /SD IDCANCEL IDRETRY`
      SetErrorLevel ${REFUSED}
      Quit
    ${EndIf}
  ${Loop}
!macroend

; Deletes what that copy's own list names, and never a folder that holds anything else.
!macro RemoveFrom folder
  ${If} ${FileExists} "${folder}\${LIST}"
    !insertmacro AwaitExit "${folder}\${PROGRAM}"
    !insertmacro AwaitExit "${folder}\xai-desktop.exe"
    FileOpen $0 "${folder}\${LIST}" r
    ${Do}
      FileReadUTF16LE $0 $1
      StrCpy $1 $1 -2
      ${IfThen} $1 == "" ${|} ${Break} ${|}
      StrCpy $2 $1 1 -1
      ${If} $2 == "\"
        RMDir "${folder}\$1"
      ${Else}
        Delete "${folder}\$1"
      ${EndIf}
    ${Loop}
    FileClose $0
    Delete "${folder}\${UNINSTALLER}"
    Delete "${folder}\${LIST}"
    ReadRegStr $0 HKCU "${ENTRY}" MadeFolder
    ${IfThen} $0 == "${folder}" ${|} RMDir "${folder}" ${|}
  ${EndIf}
!macroend

Function .onInit
  ${IfNot} ${AtLeastWin10}
  ${OrIfNot} ${RunningX64}
    !insertmacro Refuse "$(too_old)"
  ${EndIf}
  ReadRegStr $Earlier HKCU "${ENTRY}" InstallLocation
FunctionEnd

; Makes a folder in the nearest one that exists, and deletes it. Sets the error flag if it cannot.
Function TryWriting
  StrCpy $0 $INSTDIR
  ${DoUntil} ${FileExists} "$0\*.*"
    ${GetParent} $0 $0
    ${If} $0 == ""
      SetErrors
      Return
    ${EndIf}
  ${Loop}
  ClearErrors
  CreateDirectory "$0\xai-desktop.trial"
  RMDir "$0\xai-desktop.trial"
FunctionEnd

Function CheckFolder
  Call TryWriting
  ${If} ${Errors}
    MessageBox MB_OK|MB_ICONEXCLAMATION "$(unwritable)"
    Abort
  ${EndIf}
FunctionEnd

Section
  ; Overwrite nothing of another's: where a name is taken, use a folder inside.
  ${DoUntil} ${FileExists} "$INSTDIR\${LIST}"
    ${IfNot} ${FileExists} "$INSTDIR\_internal"
    ${AndIfNot} ${FileExists} "$INSTDIR\Licences.txt"
    ${AndIfNot} ${FileExists} "$INSTDIR\${PROGRAM}"
    ${AndIfNot} ${FileExists} "$INSTDIR\xai-desktop.exe"
      ${Break}
    ${EndIf}
    StrCpy $INSTDIR "$INSTDIR\${NAME}"
  ${Loop}
  ; A silent install has had no page to check this, and the earlier copy is about to go.
  Call TryWriting
  ${If} ${Errors}
    !insertmacro Refuse "$(unwritable)"
  ${EndIf}

  ${If} $Earlier != ""
    !insertmacro RemoveFrom $Earlier
  ${EndIf}
  !insertmacro RemoveFrom $INSTDIR
  ${IfNot} ${FileExists} "$INSTDIR\*.*"
    WriteRegStr HKCU "${ENTRY}" MadeFolder $INSTDIR
  ${EndIf}

  ; These come first, so that an install that is cut short can be removed or repeated.
  SetOutPath $INSTDIR
  File "/oname=${LIST}" "${MADE}\installed.txt"
  WriteUninstaller "$INSTDIR\${UNINSTALLER}"
  WriteRegStr HKCU "${ENTRY}" DisplayName "${NAME}"
  WriteRegStr HKCU "${ENTRY}" DisplayVersion "${VERSION}"
  WriteRegStr HKCU "${ENTRY}" DisplayIcon "$INSTDIR\${PROGRAM},0"
  WriteRegStr HKCU "${ENTRY}" InstallLocation $INSTDIR
  WriteRegStr HKCU "${ENTRY}" UninstallString '"$INSTDIR\${UNINSTALLER}"'
  WriteRegStr HKCU "${ENTRY}" QuietUninstallString '"$INSTDIR\${UNINSTALLER}" /S'
  WriteRegDWORD HKCU "${ENTRY}" NoModify 1
  WriteRegDWORD HKCU "${ENTRY}" NoRepair 1
  SectionGetSize 0 $0
  WriteRegDWORD HKCU "${ENTRY}" EstimatedSize $0

  File /r "${BUNDLE}\*"

  CreateShortcut "$SMPROGRAMS\${NAME}.lnk" "$INSTDIR\${PROGRAM}"
  !insertmacro EachType Register
  !insertmacro TellExplorer
SectionEnd

Section Uninstall
  !insertmacro RemoveFrom $INSTDIR
  Delete "$SMPROGRAMS\${NAME}.lnk"
  !insertmacro EachType Unregister
  DeleteRegKey HKCU "${ENTRY}"
  !insertmacro TellExplorer
SectionEnd
