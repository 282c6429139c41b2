# Lets `target` have a text file as a string literal, by `#include "<file's name>.inc"`.
function(settle_embed target file)
  cmake_path(GET file FILENAME name)
  set(folder ${PROJECT_BINARY_DIR}/embedded/${target})
  file(READ ${file} text)
  file(CONFIGURE OUTPUT ${folder}/${name}.inc CONTENT "R\"embedded(@text@)embedded\"\n" @ONLY)
  set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS ${file})
  target_include_directories(${target} PRIVATE ${folder})
endfunction()
