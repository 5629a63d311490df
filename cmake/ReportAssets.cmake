# Compiles the report's styles and scripts into the library, so that a report needs no other file.
file(GLOB report_assets CONFIGURE_DEPENDS ${PROJECT_SOURCE_DIR}/src/evenhand/report/assets/*)
set(embedded_assets ${CMAKE_CURRENT_BINARY_DIR}/report_assets.cpp)
add_custom_command(
  OUTPUT ${embedded_assets}
  COMMAND Python::Interpreter ${CMAKE_CURRENT_LIST_DIR}/embed_assets.py ${embedded_assets}
          ${report_assets}
  DEPENDS ${CMAKE_CURRENT_LIST_DIR}/embed_assets.py ${report_assets}
  COMMENT "Embedding the report's assets"
  VERBATIM)
target_sources(evenhand PRIVATE ${embedded_assets})
