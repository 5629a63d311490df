# The program once more, with a toy learner and a toy remedy in its tables. The conformance suite
# finds them in its help.
add_library(toys OBJECT table.cpp toy_learner.cpp toy_remedy.cpp)
target_link_libraries(toys PUBLIC evenhand)
target_compile_options(toys PRIVATE -O1)
set_target_properties(toys PROPERTIES UNITY_BUILD ON)

add_executable(evenhand_with_toys)
target_link_libraries(evenhand_with_toys PRIVATE evenhand_cli toys)
target_link_libraries(study_test PRIVATE toys)
