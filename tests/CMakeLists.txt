find_package(GTest REQUIRED)

# One test program for each folder of src/evenhand.
foreach(layer base stats data metrics models remedies results analyses io study report)
  file(GLOB sources CONFIGURE_DEPENDS ${layer}/*_test.cpp)
  if(NOT sources)
    continue()
  endif()
  add_executable(${layer}_test ${sources})
  target_include_directories(${layer}_test PRIVATE ${CMAKE_CURRENT_SOURCE_DIR})
  target_link_libraries(${layer}_test PRIVATE evenhand PkgConfig::Highway GTest::gmock GTest::gtest_main)
  # Test code is cheaper to compile as one unit and barely optimised than to run.
  target_compile_options(${layer}_test PRIVATE -O0)
  set_target_properties(${layer}_test PROPERTIES UNITY_BUILD ON UNITY_BUILD_BATCH_SIZE 0)
  add_test(NAME ${layer} COMMAND ${layer}_test WORKING_DIRECTORY ${PROJECT_SOURCE_DIR})
endforeach()

target_link_libraries(io_test PRIVATE evenhand_arrow evenhand_readstat)
add_subdirectory(plugins)
add_subdirectory(fuzz)
