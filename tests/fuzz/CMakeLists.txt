# Each target runs under libFuzzer (scripts/fuzz), or else as a quick test with seeded mutations.
option(EVENHAND_LIBFUZZER "Link the fuzz targets to libFuzzer; needs Clang" OFF)

add_library(fuzz_driver OBJECT quick.cpp)
target_include_directories(fuzz_driver PUBLIC ..)
target_link_libraries(fuzz_driver PUBLIC evenhand)

function(add_fuzz_target name runs seeds)
  add_executable(${name}_fuzz ${name}_fuzz.cpp)
  target_include_directories(${name}_fuzz PRIVATE ..)
  target_link_libraries(${name}_fuzz PRIVATE evenhand ${ARGN})
  if(EVENHAND_LIBFUZZER)
    target_link_options(${name}_fuzz PRIVATE -fsanitize=fuzzer)
  else()
    target_link_libraries(${name}_fuzz PRIVATE fuzz_driver)
    add_test(NAME fuzz_${name} COMMAND ${name}_fuzz ${runs} ${CMAKE_CURRENT_SOURCE_DIR}/${seeds})
  endif()
endfunction()

add_fuzz_target(number 20000 seeds/number)
add_fuzz_target(table 10000 seeds/table)
add_fuzz_target(sheet 2000 seeds/sheet PkgConfig::Archive)
add_fuzz_target(statistical 5000 seeds/statistical evenhand_arrow)
add_fuzz_target(model 1000 seeds/model)
