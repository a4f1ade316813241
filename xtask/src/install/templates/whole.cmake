# kferry, under the names of SPIRV-Tools' targets. Paths start from this file, so the prefix can be moved.
get_filename_component(_kferry_prefix "${CMAKE_CURRENT_LIST_DIR}/../../.." ABSOLUTE)

foreach(_kferry_target SPIRV-Tools SPIRV-Tools-static)
  if(NOT TARGET ${_kferry_target})
    add_library(${_kferry_target} STATIC IMPORTED)
    set_target_properties(${_kferry_target} PROPERTIES
      IMPORTED_LOCATION "${_kferry_prefix}/lib/libSPIRV-Tools.a"
      INTERFACE_INCLUDE_DIRECTORIES "${_kferry_prefix}/include"
      INTERFACE_LINK_LIBRARIES "@SYSTEM_LIBRARIES@")
  endif()
endforeach()

if(NOT TARGET SPIRV-Tools-shared)
  add_library(SPIRV-Tools-shared SHARED IMPORTED)
  set_target_properties(SPIRV-Tools-shared PROPERTIES
    IMPORTED_LOCATION "${_kferry_prefix}/lib/@SHARED_LIBRARY@"
    IMPORTED_SONAME "@SONAME@"
    INTERFACE_COMPILE_DEFINITIONS SPIRV_TOOLS_SHAREDLIB
    INTERFACE_INCLUDE_DIRECTORIES "${_kferry_prefix}/include")
endif()

set(SPIRV-Tools_LIBRARIES SPIRV-Tools)
set(SPIRV-Tools_INCLUDE_DIRS "${_kferry_prefix}/include")
unset(_kferry_prefix)
