# kferry's aliases, as the targets of SPIRV-Tools' programs.
include("${CMAKE_CURRENT_LIST_DIR}/../SPIRV-Tools/SPIRV-ToolsConfig.cmake")

foreach(_kferry_tool as cfg diff dis link lint objdump opt reduce val)
  if(NOT TARGET spirv-${_kferry_tool})
    add_executable(spirv-${_kferry_tool} IMPORTED)
    set_target_properties(spirv-${_kferry_tool} PROPERTIES
      IMPORTED_LOCATION "${CMAKE_CURRENT_LIST_DIR}/../../../bin/spirv-${_kferry_tool}")
  endif()
endforeach()
