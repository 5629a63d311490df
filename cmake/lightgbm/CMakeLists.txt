# Defines evenhand_lightgbm: the objects of LightGBM, from its source package on PyPI. Its own CMake
# files are not used, since they need a newer CMake and build a shared library.
set(version 4.7.0)
set(checksum f8e20f682c9aabd000bcf4a7ed8aa6f473c1adfecccae34ec24e823d156f4af0)
set(EVENHAND_DOWNLOADS ${PROJECT_BINARY_DIR}/downloads CACHE PATH
    "Where lightgbm-${version}.tar.gz is, or is downloaded to")

set(source ${EVENHAND_DOWNLOADS}/lightgbm-${version})
if(NOT EXISTS ${source}.tar.gz)
  execute_process(
    COMMAND ${Python_EXECUTABLE} -m pip download --quiet --disable-pip-version-check --no-deps
            --no-binary lightgbm --dest ${EVENHAND_DOWNLOADS} lightgbm==${version}
    RESULT_VARIABLE failed)
  if(failed)
    message(FATAL_ERROR "pip could not download LightGBM's source. To build without a network, "
                        "put lightgbm-${version}.tar.gz from PyPI in ${EVENHAND_DOWNLOADS}")
  endif()
endif()
file(SHA256 ${source}.tar.gz found)
if(NOT found STREQUAL checksum)
  message(FATAL_ERROR "${source}.tar.gz does not have the expected checksum. Delete it.")
endif()
set(nanoarrow ${source}/external_libs/nanoarrow/src)
if(NOT EXISTS ${nanoarrow}/nanoarrow/nanoarrow_config.h)
  file(ARCHIVE_EXTRACT INPUT ${source}.tar.gz DESTINATION ${EVENHAND_DOWNLOADS})
  set(NANOARROW_NAMESPACE_DEFINE "#define NANOARROW_NAMESPACE Evenhand")
  set(NANOARROW_VERSION 0.8.0)
  set(NANOARROW_VERSION_MAJOR 0)
  set(NANOARROW_VERSION_MINOR 8)
  set(NANOARROW_VERSION_PATCH 0)
  configure_file(${nanoarrow}/nanoarrow/nanoarrow_config.h.in
                 ${nanoarrow}/nanoarrow/nanoarrow_config.h)
endif()

# Every build gives it the same flags, so that ccache compiles it once.
string(TOUPPER ${CMAKE_BUILD_TYPE} build_type)
foreach(language C CXX)
  set(CMAKE_${language}_FLAGS_${build_type} "-O3 -funroll-loops -DNDEBUG -w")
endforeach()
set_directory_properties(PROPERTIES COMPILE_OPTIONS "")

file(GLOB sources ${source}/src/c_api.cpp ${source}/src/*/*.cpp ${nanoarrow}/nanoarrow/common/*.c)
list(FILTER sources EXCLUDE REGEX "/application/")
# Without OpenMP: folds are fitted side by side, and no tree can depend on the number of threads.
add_library(evenhand_lightgbm OBJECT ${sources})
set_target_properties(evenhand_lightgbm PROPERTIES
  CXX_STANDARD 17 C_VISIBILITY_PRESET hidden UNITY_BUILD OFF EXPORT_COMPILE_COMMANDS OFF)
target_include_directories(evenhand_lightgbm PRIVATE
  ${source}/include ${nanoarrow} ${source}/external_libs/eigen ${source}/external_libs/fmt/include
  ${source}/external_libs/fast_double_parser/include)
target_compile_definitions(evenhand_lightgbm PRIVATE USE_SOCKET EIGEN_MPL2_ONLY)
if(CMAKE_SYSTEM_PROCESSOR STREQUAL x86_64)
  target_compile_definitions(evenhand_lightgbm PRIVATE MM_PREFETCH MM_MALLOC)
endif()

# A program may hold another LightGBM, so this one's functions and classes get names of their own.
file(READ ${source}/include/LightGBM/c_api.h header)
string(REGEX MATCHALL "LGBM_[A-Za-z]+" names "${header}")
list(REMOVE_DUPLICATES names)
list(APPEND names LightGBM json11_internal_lightgbm)
list(TRANSFORM names REPLACE "^(.+)$" "\\1=evenhand_\\1")
target_compile_definitions(evenhand_lightgbm PRIVATE ${names})
# For the one file of ours that calls it.
set(EVENHAND_LIGHTGBM_NAMES ${names} PARENT_SCOPE)
set(EVENHAND_LIGHTGBM_HEADERS ${source}/include PARENT_SCOPE)
