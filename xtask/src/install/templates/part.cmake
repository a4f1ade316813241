# kferry is one library, which has this part of SPIRV-Tools too.
include("${CMAKE_CURRENT_LIST_DIR}/../SPIRV-Tools/SPIRV-ToolsConfig.cmake")

if(NOT TARGET @NAME@)
  add_library(@NAME@ STATIC IMPORTED)
  set_target_properties(@NAME@ PROPERTIES
    IMPORTED_LOCATION "${CMAKE_CURRENT_LIST_DIR}/../../lib@NAME@.a"
    INTERFACE_INCLUDE_DIRECTORIES "${SPIRV-Tools_INCLUDE_DIRS}"
    INTERFACE_LINK_LIBRARIES SPIRV-Tools)
endif()

set(@NAME@_LIBRARIES @NAME@)
set(@NAME@_INCLUDE_DIRS "${SPIRV-Tools_INCLUDE_DIRS}")
