add_library(evenhand STATIC)
add_library(evenhand::evenhand ALIAS evenhand)

# With CMAKE_UNITY_BUILD each folder is one translation unit, which keeps the sanitizer and
# clang-tidy runs short. Names in unnamed namespaces must therefore be unique within a folder.
set_target_properties(evenhand PROPERTIES UNITY_BUILD_MODE GROUP)
foreach(layer base stats data metrics models remedies results analyses io study report)
  file(GLOB_RECURSE sources CONFIGURE_DEPENDS evenhand/${layer}/*.cpp)
  target_sources(evenhand PRIVATE ${sources})
  set_source_files_properties(${sources} PROPERTIES UNITY_GROUP ${layer})
endforeach()
# Highway includes this file once for each instruction set.
set_source_files_properties(evenhand/base/kernels.cpp PROPERTIES SKIP_UNITY_BUILD_INCLUSION ON)
set_source_files_properties(evenhand/base/version.cpp PROPERTIES
  COMPILE_DEFINITIONS EVENHAND_VERSION="${PROJECT_VERSION}")

target_sources(evenhand PRIVATE $<TARGET_OBJECTS:evenhand_lightgbm>)
set_source_files_properties(evenhand/models/trees/tree_grower.cpp PROPERTIES
  COMPILE_DEFINITIONS "${EVENHAND_LIGHTGBM_NAMES}"
  COMPILE_OPTIONS "-isystem${EVENHAND_LIGHTGBM_HEADERS}")

include(ReportAssets)

target_compile_features(evenhand PUBLIC cxx_std_20)
# Only the headers under include/ are installed. The project's own targets see the others too.
target_include_directories(evenhand PUBLIC
  $<BUILD_INTERFACE:${PROJECT_SOURCE_DIR}/include> $<BUILD_INTERFACE:${CMAKE_CURRENT_SOURCE_DIR}>)
# Users of the installed library link to these too, so cmake/evenhandConfig.cmake.in finds each.
target_link_libraries(evenhand
  PUBLIC fmt::fmt nlohmann_json::nlohmann_json
  PRIVATE OpenMP::OpenMP_CXX ICU::uc tomlplusplus::tomlplusplus PkgConfig::Highway PkgConfig::Clp
          PkgConfig::XxHash evenhand_arrow pugixml::pugixml PkgConfig::Archive evenhand_readstat)
foreach(headers Boost::headers FastFloat::fast_float PkgConfig::RapidJson)
  target_link_libraries(evenhand PRIVATE $<BUILD_INTERFACE:${headers}>)
endforeach()

file(GLOB program_sources CONFIGURE_DEPENDS cli/*.cpp)
add_library(evenhand_cli OBJECT ${program_sources})
target_link_libraries(evenhand_cli PUBLIC evenhand PRIVATE CLI11::CLI11)
add_executable(evenhand_program)
set_target_properties(evenhand_program PROPERTIES OUTPUT_NAME evenhand)
target_link_libraries(evenhand_program PRIVATE evenhand_cli)
