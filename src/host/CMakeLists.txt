add_library(host STATIC host.cpp isolation.cpp layout_check.cpp library.cpp lone_op.cpp rival.cpp version.cpp)
target_link_libraries(host PUBLIC base PRIVATE ${CMAKE_DL_LIBS})
