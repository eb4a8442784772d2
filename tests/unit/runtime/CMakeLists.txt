add_suite(runtime
    SOURCES catalog_test.cpp collision_test.cpp compiler_test.cpp ledger_test.cpp property_test.cpp random_graph.cpp sequences_test.cpp
    LIBRARIES rig runtime openvino::runtime
)
add_targets(runtime *Collisions.*:RandomGraphs.EqualGgml*:Programs.TheLiveOnes*:Programs.AGraphWith*:*Sequences.*)
