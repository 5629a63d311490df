find_package(Python 3.10 REQUIRED COMPONENTS Interpreter Development.Module)
execute_process(
  COMMAND ${Python_EXECUTABLE} -m nanobind --cmake_dir
  OUTPUT_VARIABLE nanobind_ROOT OUTPUT_STRIP_TRAILING_WHITESPACE)
find_package(nanobind CONFIG REQUIRED)

file(GLOB sources CONFIGURE_DEPENDS native/*.cpp)
nanobind_add_module(evenhand_python NB_SUPPRESS_WARNINGS NOMINSIZE ${sources})
target_compile_options(nanobind-static PRIVATE -w)
target_link_libraries(evenhand_python PRIVATE evenhand evenhand_arrow)
set(package ${CMAKE_CURRENT_BINARY_DIR}/evenhand)
set_target_properties(evenhand_python PROPERTIES
  OUTPUT_NAME _native LIBRARY_OUTPUT_DIRECTORY ${package} UNITY_BUILD ON)

# With links to the Python files beside the module, the package can be imported from this folder.
file(MAKE_DIRECTORY ${package})
file(GLOB files CONFIGURE_DEPENDS RELATIVE ${CMAKE_CURRENT_SOURCE_DIR}/evenhand
     evenhand/*.py evenhand/*.pyi evenhand/py.typed)
foreach(file ${files})
  file(CREATE_LINK ${CMAKE_CURRENT_SOURCE_DIR}/evenhand/${file} ${package}/${file} SYMBOLIC)
endforeach()

# Where Python's packages may lie, seen from the folder in which pip puts programs.
set(lib lib/python${Python_VERSION_MAJOR}.${Python_VERSION_MINOR})
string(REPLACE lib/ lib64/ lib64 ${lib})
set(EVENHAND_PROGRAM_RUN_PATH
    $ORIGIN/../${lib}/site-packages/pyarrow $ORIGIN/../${lib}/dist-packages/pyarrow
    $ORIGIN/../${lib64}/site-packages/pyarrow CACHE INTERNAL "Also read by scripts/wheel")

if(SKBUILD)
  set_target_properties(evenhand_python PROPERTIES INSTALL_RPATH $ORIGIN/../pyarrow)
  set_target_properties(evenhand_program PROPERTIES INSTALL_RPATH "${EVENHAND_PROGRAM_RUN_PATH}")
  install(TARGETS evenhand_python DESTINATION evenhand)
  install(TARGETS evenhand_program DESTINATION ${SKBUILD_SCRIPTS_DIR})
endif()
