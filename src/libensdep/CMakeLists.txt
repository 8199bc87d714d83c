cmake_minimum_required(VERSION 3.16)
project(ensdep VERSION 1.0.0 DESCRIPTION "Exact dependency-tree decoders" LANGUAGES C)

option(BUILD_SHARED_LIBS "Build a shared library in place of a static one" ON)
option(ENSDEP_ONNX "Build the ONNX Runtime operators" OFF)
if(NOT CMAKE_BUILD_TYPE AND CMAKE_SOURCE_DIR STREQUAL PROJECT_SOURCE_DIR)
  set(CMAKE_BUILD_TYPE Release)
endif()

include(CMakePackageConfigHelpers)
include(GNUInstallDirs)

file(GLOB sources CONFIGURE_DEPENDS *.c kernels/isa/*.c)
add_library(ensdep ${sources})
add_library(ensdep::ensdep ALIAS ensdep)
set_target_properties(ensdep PROPERTIES
  C_STANDARD 11
  C_STANDARD_REQUIRED ON
  C_VISIBILITY_PRESET hidden
  POSITION_INDEPENDENT_CODE ON
  DEFINE_SYMBOL ENSDEP_EXPORTS
  VERSION ${PROJECT_VERSION}
  SOVERSION ${PROJECT_VERSION_MAJOR})
target_include_directories(ensdep PUBLIC
  $<BUILD_INTERFACE:${PROJECT_SOURCE_DIR}/include>
  $<INSTALL_INTERFACE:${CMAKE_INSTALL_INCLUDEDIR}>)

# No -march: each vector file names its own target. No fast-math and no fused multiply-add: they
# break -inf, and would let two machines round the same sum differently.
if(MSVC)
  target_compile_options(ensdep PRIVATE /fp:precise)
else()
  target_compile_options(ensdep PRIVATE -fno-fast-math -ffp-contract=off)
  target_link_libraries(ensdep PRIVATE m)
  set(math_library -lm)
  if(CMAKE_SYSTEM_PROCESSOR MATCHES "x86_64|AMD64|aarch64|arm64")
    # There it serves only as a reference.
    set_source_files_properties(kernels/isa/scalar.c PROPERTIES COMPILE_OPTIONS -O1)
  endif()
endif()

set(package_folder ${CMAKE_INSTALL_LIBDIR}/cmake/ensdep)
install(TARGETS ensdep EXPORT ensdep)
install(FILES include/libensdep.h TYPE INCLUDE)
install(EXPORT ensdep NAMESPACE ensdep:: FILE ensdepConfig.cmake DESTINATION ${package_folder})
write_basic_package_version_file(ensdepConfigVersion.cmake COMPATIBILITY SameMajorVersion)
install(FILES ${PROJECT_BINARY_DIR}/ensdepConfigVersion.cmake DESTINATION ${package_folder})

# Relative to the .pc file, so that the prefix can be chosen when installing.
file(RELATIVE_PATH include_folder
  ${CMAKE_INSTALL_FULL_LIBDIR}/pkgconfig ${CMAKE_INSTALL_FULL_INCLUDEDIR})
configure_file(ensdep.pc.in ensdep.pc @ONLY)
install(FILES ${PROJECT_BINARY_DIR}/ensdep.pc DESTINATION ${CMAKE_INSTALL_LIBDIR}/pkgconfig)

if(ENSDEP_ONNX)
  add_subdirectory(onnx)
endif()
