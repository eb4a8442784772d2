add_suite(base SOURCES settings_test.cpp size_test.cpp status_test.cpp LIBRARIES base)
target_compile_definitions(test-base PRIVATE SETTINGS_MANUAL="${PROJECT_SOURCE_DIR}/docs/settings.md")
