# find_package(gpuimg) gives the targets gpuimg::gpuimg, the shared library, and gpuimg::static.
if(NOT TARGET gpuimg::gpuimg)
  get_filename_component(_gpuimg_prefix "${CMAKE_CURRENT_LIST_DIR}/../../.." ABSOLUTE)

  add_library(gpuimg::gpuimg SHARED IMPORTED)
  set_target_properties(gpuimg::gpuimg PROPERTIES
    IMPORTED_LOCATION "${_gpuimg_prefix}/lib/libgpuimg.so"
    IMPORTED_SONAME libgpuimg.so
    INTERFACE_INCLUDE_DIRECTORIES "${_gpuimg_prefix}/include")

  add_library(gpuimg::static STATIC IMPORTED)
  set_target_properties(gpuimg::static PROPERTIES
    IMPORTED_LOCATION "${_gpuimg_prefix}/lib/libgpuimg.a"
    INTERFACE_INCLUDE_DIRECTORIES "${_gpuimg_prefix}/include"
    INTERFACE_LINK_LIBRARIES "pthread;dl;m")

  unset(_gpuimg_prefix)
endif()
