add_library(graph STATIC assumptions.cpp capture.cpp geometry.cpp graph.cpp guard.cpp history.cpp text.cpp)
target_link_libraries(graph PUBLIC base host)
