add_library(host STATIC host.cpp loaded.cpp rival.cpp types.cpp version.cpp)
target_link_libraries(host PUBLIC base PRIVATE ${CMAKE_DL_LIBS})
