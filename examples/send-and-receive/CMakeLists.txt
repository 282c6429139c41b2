cmake_minimum_required(VERSION 3.25)
project(send_and_receive LANGUAGES CXX)

find_package(settle REQUIRED COMPONENTS client)

add_executable(send_and_receive main.cc)
target_link_libraries(send_and_receive PRIVATE settle::client)
