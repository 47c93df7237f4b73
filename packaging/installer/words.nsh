; The installer's own words. The translations are model-made; NSIS supplies the rest.

LangString welcome ${LANG_ENGLISH} "${NAME} explains a model's predictions, with no network.$\n$\nIt is installed for you alone, and needs no administrator.$\n$\nIf you have another version, this one replaces it. Your files, settings and register are kept."
LangString welcome ${LANG_SPANISH} "${NAME} explica las predicciones de un modelo, sin conexión.$\n$\nSe instala solo para usted y no necesita permisos de administrador.$\n$\nSi tiene otra versión, esta la sustituye. Se conservan sus archivos, sus ajustes y su registro."
LangString welcome ${LANG_GERMAN} "${NAME} erklärt die Vorhersagen eines Modells, ohne Netzwerk.$\n$\nEs wird nur für Sie installiert und braucht keine Administratorrechte.$\n$\nEine vorhandene Version wird ersetzt. Ihre Dateien, Ihre Einstellungen und Ihr Register bleiben erhalten."
LangString welcome ${LANG_SIMPCHINESE} "${NAME} 无需联网即可解释模型的预测。$\n$\n它只为您本人安装，不需要管理员权限。$\n$\n如已安装其他版本，将被此版本替换。您的文件、设置和登记簿都会保留。"

LangString kept ${LANG_ENGLISH} "This removes the program. Your files, settings, keys and register stay on this computer."
LangString kept ${LANG_SPANISH} "Se quitará el programa. Sus archivos, ajustes, claves y su registro se quedan en este equipo."
LangString kept ${LANG_GERMAN} "Das Programm wird entfernt. Ihre Dateien, Einstellungen, Schlüssel und Ihr Register bleiben auf diesem Computer."
LangString kept ${LANG_SIMPCHINESE} "将删除本程序。您的文件、设置、密钥和登记簿仍保留在这台电脑上。"

LangString running ${LANG_ENGLISH} "${NAME} is open. Save your work, close it, and then try again."
LangString running ${LANG_SPANISH} "${NAME} está abierto. Guarde su trabajo, ciérrelo y vuelva a intentarlo."
LangString running ${LANG_GERMAN} "${NAME} ist geöffnet. Speichern Sie Ihre Arbeit, schließen Sie es und versuchen Sie es erneut."
LangString running ${LANG_SIMPCHINESE} "${NAME} 正在运行。请保存您的工作并将其关闭，然后重试。"

LangString unwritable ${LANG_ENGLISH} "You cannot write to that folder. Choose another."
LangString unwritable ${LANG_SPANISH} "No puede escribir en esa carpeta. Elija otra."
LangString unwritable ${LANG_GERMAN} "In diesen Ordner können Sie nicht schreiben. Wählen Sie einen anderen."
LangString unwritable ${LANG_SIMPCHINESE} "无法写入该文件夹。请另选一个。"

LangString too_old ${LANG_ENGLISH} "${NAME} needs 64-bit Windows 10 or later."
LangString too_old ${LANG_SPANISH} "${NAME} necesita Windows 10 de 64 bits o posterior."
LangString too_old ${LANG_GERMAN} "${NAME} braucht Windows 10 (64 Bit) oder neuer."
LangString too_old ${LANG_SIMPCHINESE} "${NAME} 需要 64 位 Windows 10 或更高版本。"
