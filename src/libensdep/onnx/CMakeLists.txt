# Only the header is needed: the runtime that loads the operators hands them its functions.
find_path(ONNXRUNTIME_INCLUDE_DIR onnxruntime_c_api.h
  PATH_SUFFIXES onnxruntime onnxruntime/core/session)
if(NOT ONNXRUNTIME_INCLUDE_DIR)
  message(FATAL_ERROR "onnxruntime_c_api.h was not found: add ONNX Runtime's folder to "
                      "CMAKE_PREFIX_PATH. Its Python package has no headers.")
endif()

add_library(ensdep_onnx MODULE operators.c)
target_include_directories(ensdep_onnx SYSTEM PRIVATE ${ONNXRUNTIME_INCLUDE_DIR})
target_link_libraries(ensdep_onnx PRIVATE ensdep::ensdep)
set_target_properties(ensdep_onnx PROPERTIES
  C_STANDARD 11
  C_VISIBILITY_PRESET hidden
  INSTALL_RPATH $<IF:$<PLATFORM_ID:Darwin>,@loader_path,$ORIGIN>)
install(TARGETS ensdep_onnx LIBRARY DESTINATION ${CMAKE_INSTALL_LIBDIR})
