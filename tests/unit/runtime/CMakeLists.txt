add_suite(runtime
    SOURCES catalog_test.cpp collision_test.cpp compiler_test.cpp property_test.cpp random_graph.cpp
    LIBRARIES rig runtime
)
