add_library(graph STATIC
    assumptions.cpp
    buckets.cpp
    capture.cpp
    geometry.cpp
    graph.cpp
    guard.cpp
    history.cpp
    lattice.cpp
    route.cpp
    text.cpp
)
target_link_libraries(graph PUBLIC base host)
