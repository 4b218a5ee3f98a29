set(DATSegment_WHEELS "" CACHE PATH "Wheels to ship, for machines without a network")

file(GLOB_RECURSE scripts CONFIGURE_DEPENDS RELATIVE ${CMAKE_CURRENT_SOURCE_DIR}
  DATSegmentLib/*.py datsegment/*.py)
file(GLOB_RECURSE resources CONFIGURE_DEPENDS RELATIVE ${CMAKE_CURRENT_SOURCE_DIR}
  Resources/* datsegment/models/* datsegment/training/recipes/*)

slicerMacroBuildScriptedModule(
  NAME DATSegment
  SCRIPTS DATSegment.py ${scripts}
  RESOURCES ${resources}
  )

if(DATSegment_WHEELS)
  install(DIRECTORY ${DATSegment_WHEELS}/
    DESTINATION ${Slicer_INSTALL_QTSCRIPTEDMODULES_LIB_DIR}/wheels
    COMPONENT RuntimeLibraries
    FILES_MATCHING PATTERN "*.whl"
    )
endif()

add_subdirectory(DATSegmentBatch)
