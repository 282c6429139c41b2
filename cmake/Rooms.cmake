# Makes `#include "<folder's name>/file.h"` work for `target` and whatever links it, and for
# nothing else. This is what keeps dependencies pointing one way.
function(settle_export_headers target folder)
  cmake_path(GET folder FILENAME name)
  set(root ${PROJECT_BINARY_DIR}/include/${target})
  file(MAKE_DIRECTORY ${root})
  file(CREATE_LINK ${folder} ${root}/${name} SYMBOLIC)
  target_include_directories(${target} PUBLIC $<BUILD_INTERFACE:${root}>)
endfunction()

if(SETTLE_FUZZERS)
  add_custom_target(all_fuzzers)
endif()

# settle_room(NAME USES target... [PRIVATE target...])
#
# Builds src/NAME as the library settle_NAME. Beside the code:
#   *_test.cc   go into the test program NAME_test
#   fake_*.cc   are test doubles, in settle_NAME_fakes, for this room's tests and those above it
#   *_fuzz.cc   are one fuzzer each; a *_fuzz.dict beside one lists tokens for it to try
function(settle_room name)
  cmake_parse_arguments(room "" "" "USES;PRIVATE" ${ARGN})
  set(folder ${PROJECT_SOURCE_DIR}/src/${name})
  file(GLOB sources CONFIGURE_DEPENDS ${folder}/*.cc)
  file(GLOB tests CONFIGURE_DEPENDS ${folder}/*_test.cc)
  file(GLOB fakes CONFIGURE_DEPENDS ${folder}/fake_*.cc)
  file(GLOB fuzzers CONFIGURE_DEPENDS ${folder}/*_fuzz.cc)
  list(REMOVE_ITEM sources ${tests} ${fakes} ${fuzzers})

  add_library(settle_${name} STATIC ${sources})
  settle_export_headers(settle_${name} ${folder})
  target_link_libraries(settle_${name} PUBLIC ${room_USES} PRIVATE ${room_PRIVATE})

  if(SETTLE_TESTS OR SETTLE_FUZZERS)
    add_library(settle_${name}_testing INTERFACE)
    target_link_libraries(settle_${name}_testing INTERFACE settle_${name})
    foreach(used IN LISTS room_USES)
      if(TARGET ${used}_testing)
        target_link_libraries(settle_${name}_testing INTERFACE ${used}_testing)
      endif()
    endforeach()
    if(fakes)
      add_library(settle_${name}_fakes STATIC ${fakes})
      target_link_libraries(settle_${name}_fakes PUBLIC settle_${name}_testing)
      target_link_libraries(settle_${name}_testing INTERFACE settle_${name}_fakes)
    endif()
  endif()

  if(SETTLE_TESTS AND tests)
    add_executable(${name}_test ${tests})
    target_link_libraries(${name}_test PRIVATE settle_${name}_testing GTest::gmock_main)
    # Optimising GoogleTest's macros takes far longer than running them.
    target_compile_options(${name}_test PRIVATE -O0)
    add_test(NAME ${name} COMMAND ${name}_test --gtest_brief=1)
  endif()

  if(SETTLE_FUZZERS)
    foreach(source IN LISTS fuzzers)
      cmake_path(GET source STEM fuzzer)
      add_executable(${fuzzer} ${source})
      target_link_libraries(${fuzzer} PRIVATE settle_${name}_testing)
      target_link_options(${fuzzer} PRIVATE -fsanitize=fuzzer)
      set_target_properties(${fuzzer} PROPERTIES RUNTIME_OUTPUT_DIRECTORY fuzzers
                                                 UNITY_BUILD OFF)
      add_dependencies(all_fuzzers ${fuzzer})
    endforeach()
  endif()
endfunction()
