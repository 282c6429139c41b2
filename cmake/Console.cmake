# Builds console/, and has the room `console` hold the result.
function(settle_embed_console)
  set(source ${PROJECT_SOURCE_DIR}/console)
  set(folder ${PROJECT_BINARY_DIR}/embedded/console)
  set(files index.html icon.svg console.js.gz console.css.gz licences.txt.gz)
  list(TRANSFORM files PREPEND ${folder}/)
  file(GLOB_RECURSE inputs CONFIGURE_DEPENDS ${source}/src/*)
  add_custom_command(
    OUTPUT ${files}
    COMMAND ${PROJECT_SOURCE_DIR}/scripts/console bundle ${folder}
    DEPENDS ${inputs} ${source}/bundle.js ${source}/package-lock.json ${source}/tsconfig.json
    COMMENT "Bundling the console"
    VERBATIM)
  set_source_files_properties(${PROJECT_SOURCE_DIR}/src/console/files.cc PROPERTIES
                              OBJECT_DEPENDS "${files}" SKIP_UNITY_BUILD_INCLUSION ON)
  target_compile_definitions(settle_console PRIVATE SETTLE_CONSOLE_FOLDER="${folder}")
endfunction()
