# `cmake --install` puts the program, and the library for find_package(settle), under a prefix.
include(CMakePackageConfigHelpers)
include(GNUInstallDirs)

set(settle_package_dir ${CMAKE_INSTALL_LIBDIR}/cmake/settle)

# Adds to the lists `rooms` and `libraries` all that `target` links, directly or not.
function(settle_gather_links target)
  if(NOT target MATCHES "^settle_")
    list(APPEND libraries ${target})
  elseif(NOT target IN_LIST rooms)
    list(APPEND rooms ${target})
    get_target_property(links ${target} LINK_LIBRARIES)
    foreach(link IN LISTS links)
      settle_gather_links(${link})
    endforeach()
  endif()
  return(PROPAGATE rooms libraries)
endfunction()

# settle_install(COMPONENT=ROOM...)
#
# Installs each room as the target settle::COMPONENT, along with the rooms that it links. The
# package's config learns which libraries each needs, so that it can do without the others.
function(settle_install)
  foreach(pair IN LISTS ARGN)
    string(REGEX MATCH "(.+)=(.+)" pair ${pair})
    set(component ${CMAKE_MATCH_1})
    set(room settle_${CMAKE_MATCH_2})
    add_library(settle::${component} ALIAS ${room})
    set_target_properties(${room} PROPERTIES EXPORT_NAME ${component})

    set(rooms "")
    set(libraries "")
    settle_gather_links(${room})
    list(REMOVE_DUPLICATES libraries)
    list(APPEND all_rooms ${rooms})
    list(APPEND components ${component})
    string(APPEND needs "set(settle_${component}_needs \"${libraries}\")\n")
  endforeach()

  list(REMOVE_DUPLICATES all_rooms)
  foreach(room IN LISTS all_rooms)
    # A shared library may link these. The second flag keeps the inlining that the first would cost.
    set_target_properties(${room} PROPERTIES POSITION_INDEPENDENT_CODE ON)
    target_compile_options(${room} PRIVATE -fno-semantic-interposition)
  endforeach()
  add_custom_target(library DEPENDS ${all_rooms})

  configure_file(cmake/settle-config.cmake.in package/settle-config.cmake @ONLY)
  write_basic_package_version_file(package/settle-config-version.cmake
                                   COMPATIBILITY SameMinorVersion)

  install(TARGETS settle COMPONENT program)
  install(TARGETS ${all_rooms} EXPORT settle-targets COMPONENT library
          INCLUDES DESTINATION ${CMAKE_INSTALL_INCLUDEDIR})
  install(DIRECTORY include/settle TYPE INCLUDE COMPONENT library)
  install(EXPORT settle-targets NAMESPACE settle:: DESTINATION ${settle_package_dir}
          COMPONENT library)
  install(DIRECTORY ${PROJECT_BINARY_DIR}/package/ DESTINATION ${settle_package_dir}
          COMPONENT library)
endfunction()
