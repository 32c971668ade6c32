cmake_minimum_required(VERSION 3.22)
project(ecogaze LANGUAGES CXX)

option(ECOGAZE_OPENMP "Run kernels on several threads, if the compiler has OpenMP" ON)
option(ECOGAZE_WERROR "Treat compiler warnings as errors" OFF)
option(ECOGAZE_SANITIZE "Build with the address and undefined-behaviour sanitizers" OFF)

if(NOT CMAKE_BUILD_TYPE AND NOT CMAKE_CONFIGURATION_TYPES)
  set(CMAKE_BUILD_TYPE Release)
endif()
if(CMAKE_CXX_COMPILER_ID STREQUAL "MSVC")
  message(FATAL_ERROR "ecogaze uses GCC vector types: build it with GCC or Clang")
endif()
set(CMAKE_CXX_STANDARD 20)
set(CMAKE_CXX_STANDARD_REQUIRED ON)
set(CMAKE_CXX_SCAN_FOR_MODULES OFF)
set(CMAKE_CXX_VISIBILITY_PRESET hidden)
set(CMAKE_POSITION_INDEPENDENT_CODE ON)

add_library(settings INTERFACE)
target_include_directories(settings INTERFACE cpp)
target_compile_options(settings INTERFACE -Wall -Wextra -Wshadow -fno-math-errno -fno-trapping-math)
if(ECOGAZE_WERROR)
  target_compile_options(settings INTERFACE -Werror)
endif()
if(ECOGAZE_SANITIZE)
  set(sanitize -fsanitize=address,undefined,float-cast-overflow -fno-sanitize-recover=all)
  target_compile_options(settings INTERFACE ${sanitize} -g1 -O1)
  target_link_options(settings INTERFACE ${sanitize})
endif()
if(ECOGAZE_OPENMP)
  find_package(OpenMP COMPONENTS CXX)
  if(OpenMP_CXX_FOUND)
    target_link_libraries(settings INTERFACE OpenMP::OpenMP_CXX)
  endif()
endif()

# Narrowest first: the linker keeps the first copy of an inline function, which must be one that
# every caller's processor can run.
set(vector_paths baseline)
if(CMAKE_SYSTEM_PROCESSOR MATCHES "x86_64|AMD64" AND NOT CMAKE_OSX_ARCHITECTURES MATCHES "arm64")
  list(APPEND vector_paths avx2 avx512)
  set(avx2_flags -mavx2 -mfma -mbmi -mbmi2 -mpopcnt)
  set(avx512_flags ${avx2_flags} -mavx512f -mavx512bw -mavx512dq -mavx512vl -mprefer-vector-width=512)
  target_compile_definitions(settings INTERFACE ECOGAZE_X86)
endif()

find_package(Python 3.11 REQUIRED COMPONENTS Interpreter Development.Module)
find_package(pybind11 CONFIG REQUIRED)
pybind11_add_module(_core MODULE NO_EXTRAS cpp/bindings/module.cpp)
target_link_libraries(_core PRIVATE settings)
# The bindings are compiled as one file, as most of the time for each would go to pybind11 itself.
set_target_properties(_core PROPERTIES UNITY_BUILD ON UNITY_BUILD_BATCH_SIZE 0)

foreach(path IN LISTS vector_paths)
  add_library(${path} OBJECT)
  target_link_libraries(${path} PRIVATE settings)
  target_compile_options(${path} PRIVATE ${${path}_flags})
  target_compile_definitions(${path} PRIVATE ECOGAZE_PATH=${path})
  target_link_libraries(_core PRIVATE ${path})
endforeach()

# SOURCES are compiled once, without Python's headers; KERNELS once per vector path.
function(ecogaze_sources)
  cmake_parse_arguments(PARSE_ARGV 0 given "" "" "SOURCES;KERNELS;BINDINGS")
  target_sources(baseline PRIVATE ${given_SOURCES})
  # These decide ties, such as a point on an area's edge, so they must round alike on every
  # processor. On arm64 the compiler would fuse their products and sums.
  set_property(SOURCE ${given_SOURCES} TARGET_DIRECTORY baseline
               PROPERTY COMPILE_OPTIONS -ffp-contract=off)
  foreach(path IN LISTS vector_paths)
    target_sources(${path} PRIVATE ${given_KERNELS})
  endforeach()
  list(TRANSFORM given_BINDINGS PREPEND ${PROJECT_SOURCE_DIR}/cpp/bindings/)
  target_sources(_core PRIVATE ${given_BINDINGS})
endfunction()

foreach(area base video model saliency readers events maps areas statistics)
  add_subdirectory(cpp/${area})
endforeach()

install(TARGETS _core LIBRARY DESTINATION ecogaze)
