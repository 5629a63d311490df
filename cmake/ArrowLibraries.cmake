# Defines evenhand_arrow: an installed Arrow and Parquet, or else those inside the pyarrow wheel of
# Python_EXECUTABLE. In the second case EVENHAND_PYARROW_DIR is the wheel's folder.
set(EVENHAND_ARROW_VERSION 27)  # the first whose CSV parser pads short rows
option(EVENHAND_USE_PYARROW "Link to the pyarrow wheel even if Arrow is installed" OFF)

add_library(evenhand_arrow INTERFACE IMPORTED GLOBAL)
if(NOT EVENHAND_USE_PYARROW)
  find_package(Arrow ${EVENHAND_ARROW_VERSION} CONFIG QUIET)
  if(Arrow_FOUND)
    find_package(Parquet CONFIG QUIET)
  endif()
endif()
if(Parquet_FOUND)
  target_link_libraries(evenhand_arrow INTERFACE Parquet::parquet_shared Arrow::arrow_shared)
  return()
endif()

execute_process(
  COMMAND ${Python_EXECUTABLE} -c
          "import importlib.util as u; print(u.find_spec('pyarrow').submodule_search_locations[0])"
  OUTPUT_VARIABLE EVENHAND_PYARROW_DIR OUTPUT_STRIP_TRAILING_WHITESPACE ERROR_QUIET)
foreach(library parquet arrow)
  # The wheel's libraries have versioned names only.
  file(GLOB found "${EVENHAND_PYARROW_DIR}/lib${library}.so.${EVENHAND_ARROW_VERSION}??")
  if(NOT found)
    message(FATAL_ERROR "Arrow ${EVENHAND_ARROW_VERSION} was not found. Install it, or run: "
                        "${Python_EXECUTABLE} -m pip install -r "
                        "${PROJECT_SOURCE_DIR}/scripts/packages/build.pip")
  endif()
  list(GET found 0 file)
  target_link_libraries(evenhand_arrow INTERFACE ${file})
endforeach()
target_include_directories(evenhand_arrow INTERFACE ${EVENHAND_PYARROW_DIR}/include)
