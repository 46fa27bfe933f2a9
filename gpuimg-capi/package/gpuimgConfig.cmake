# find_package(gpuimg) gives the targets gpuimg::gpuimg, the shared library, and gpuimg::static.
if(NOT TARGET gpuimg::gpuimg)
  get_filename_component(_gpuimg_prefix "${CMAKE_CURRENT_LIST_DIR}/../../.." ABSOLUTE)

  add_library(gpuimg::gpuimg SHARED IMPORTED)
  add_library(gpuimg::static STATIC IMPORTED)
  set_target_properties(gpuimg::gpuimg gpuimg::static PROPERTIES
    INTERFACE_INCLUDE_DIRECTORIES "${_gpuimg_prefix}/include")

  if(WIN32)
    set_target_properties(gpuimg::gpuimg PROPERTIES
      IMPORTED_LOCATION "${_gpuimg_prefix}/bin/gpuimg.dll"
      IMPORTED_IMPLIB "${_gpuimg_prefix}/lib/gpuimg.dll.lib")
    set_target_properties(gpuimg::static PROPERTIES
      IMPORTED_LOCATION "${_gpuimg_prefix}/lib/gpuimg.lib"
      INTERFACE_COMPILE_DEFINITIONS GPUIMG_STATIC
      INTERFACE_LINK_LIBRARIES "opengl32;gdi32;user32;ntdll;userenv;ws2_32;dbghelp")
  else()
    set_target_properties(gpuimg::gpuimg PROPERTIES
      IMPORTED_LOCATION "${_gpuimg_prefix}/lib/libgpuimg.so"
      IMPORTED_SONAME libgpuimg.so)
    set_target_properties(gpuimg::static PROPERTIES
      IMPORTED_LOCATION "${_gpuimg_prefix}/lib/libgpuimg.a"
      INTERFACE_LINK_LIBRARIES "pthread;dl;m")
  endif()

  unset(_gpuimg_prefix)
endif()
