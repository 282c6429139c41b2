# A project of its own, which `run` builds against an installed Settle.
cmake_minimum_required(VERSION 3.25)
project(settle_user LANGUAGES CXX)

find_package(settle 0.1 REQUIRED COMPONENTS ${COMPONENTS})

# Taking each component whole, and allowing nothing undefined, shows that it is complete and
# position-independent. Every library that it asks for is recorded, used or not.
foreach(component IN LISTS COMPONENTS)
  add_library(${component} SHARED empty.cc)
  target_link_libraries(${component} PRIVATE $<LINK_LIBRARY:WHOLE_ARCHIVE,settle::${component}>)
  target_link_options(${component} PRIVATE LINKER:--no-undefined,--no-as-needed)
endforeach()

add_library(plugin SHARED plugin.cc)
target_link_libraries(plugin PRIVATE settle::client)
add_executable(host host.cc)
target_link_libraries(host PRIVATE plugin)
