cmake_minimum_required(VERSION 3.16)
project(gpuimg_opencv_tests CXX)
set(CMAKE_CXX_STANDARD 11)
add_compile_options(-Wall -Wextra -Wpedantic -Werror)

find_package(gpuimg 0.1 REQUIRED)
# Not find_package(OpenCV), which needs every module installed.
find_path(OPENCV_INCLUDE opencv2/core/cuda.hpp PATH_SUFFIXES opencv4 REQUIRED)
find_library(OPENCV_CORE opencv_core REQUIRED)
include_directories(SYSTEM ${OPENCV_INCLUDE})

add_executable(header header.cpp)
target_link_libraries(header gpuimg::gpuimg ${OPENCV_CORE} OpenGL)

add_executable(call_cost call_cost.cpp)
target_link_libraries(call_cost gpuimg::static ${OPENCV_CORE})
