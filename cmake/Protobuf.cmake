# settle_schema(TARGET FILE): a library of the code that protoc writes for FILE.
#
# The code is written when the build is configured, so that linters find its header. They pass over
# the code itself.
function(settle_schema target schema)
  cmake_path(GET schema PARENT_PATH folder)
  cmake_path(GET schema STEM name)
  set(written ${PROJECT_BINARY_DIR}/generated/${target})
  file(MAKE_DIRECTORY ${written}/new)
  set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS ${schema})
  execute_process(COMMAND ${PROTOC} --proto_path=${folder} --cpp_out=${written}/new ${schema}
                  COMMAND_ERROR_IS_FATAL ANY)
  foreach(file ${name}.pb.cc ${name}.pb.h)
    file(COPY_FILE ${written}/new/${file} ${written}/${file} ONLY_IF_DIFFERENT)
  endforeach()

  add_library(${target} STATIC ${written}/${name}.pb.cc)
  target_include_directories(${target} SYSTEM PUBLIC ${written})
  target_link_libraries(${target} PUBLIC PkgConfig::protobuf)
  target_compile_options(${target} PRIVATE -w)
  set_target_properties(${target} PROPERTIES EXPORT_COMPILE_COMMANDS OFF UNITY_BUILD OFF)
endfunction()
