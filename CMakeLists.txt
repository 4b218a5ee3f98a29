cmake_minimum_required(VERSION 3.28)
project(DATSegment)

include(SlicerExtension.cmake)
find_package(Slicer REQUIRED)
include(${Slicer_USE_FILE})

add_subdirectory(DATSegment)

if(BUILD_TESTING)
  slicer_add_python_test(
    SCRIPT Testing/application/run_scenarios.py
    SCRIPT_ARGS ${CMAKE_BINARY_DIR}/outcomes.json
    )
endif()

include(${Slicer_EXTENSION_GENERATE_CONFIG})
include(${Slicer_EXTENSION_CPACK})
