cmake_minimum_required(VERSION 3.16)
project(decode LANGUAGES C)

find_package(ensdep 1 REQUIRED)
add_executable(decode decode.c)
target_link_libraries(decode PRIVATE ensdep::ensdep)
