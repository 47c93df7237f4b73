<?xml version="1.0" encoding="UTF-8"?>
<!-- The app's file types. Linux reads this as it is; the Windows installer and the macOS bundle
     are made from it. The translations are model-made. -->
<mime-info xmlns="http://www.freedesktop.org/standards/shared-mime-info">
  <mime-type type="application/x-xai-work">
    <comment>XAI Desktop saved work</comment>
    <comment xml:lang="es">Trabajo guardado de XAI Desktop</comment>
    <comment xml:lang="de">Gespeicherte Arbeit von XAI Desktop</comment>
    <comment xml:lang="zh_CN">XAI Desktop 已保存的工作</comment>
    <icon name="xai-desktop"/>
    <glob pattern="*.xai"/>
  </mime-type>
  <mime-type type="application/x-xai-package">
    <comment>XAI Desktop package</comment>
    <comment xml:lang="es">Paquete de XAI Desktop</comment>
    <comment xml:lang="de">Paket von XAI Desktop</comment>
    <comment xml:lang="zh_CN">XAI Desktop 决策包</comment>
    <icon name="xai-desktop"/>
    <glob pattern="*.xaipack"/>
  </mime-type>
  <mime-type type="application/x-xai-lesson">
    <comment>XAI Desktop lesson</comment>
    <comment xml:lang="es">Lección de XAI Desktop</comment>
    <comment xml:lang="de">Lektion von XAI Desktop</comment>
    <comment xml:lang="zh_CN">XAI Desktop 课程</comment>
    <icon name="xai-desktop"/>
    <glob pattern="*.xailesson"/>
  </mime-type>
  <mime-type type="application/x-xai-answers">
    <comment>XAI Desktop answers</comment>
    <comment xml:lang="es">Respuestas de XAI Desktop</comment>
    <comment xml:lang="de">Antworten von XAI Desktop</comment>
    <comment xml:lang="zh_CN">XAI Desktop 答案</comment>
    <icon name="xai-desktop"/>
    <glob pattern="*.xaianswers"/>
  </mime-type>
</mime-info>
