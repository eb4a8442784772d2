add_suite(runtime
    SOURCES collision_test.cpp compiler_test.cpp program_cache_test.cpp property_test.cpp random_graph.cpp sequences_test.cpp
    LIBRARIES rig targets
)
add_targets(runtime *Collisions.*:RandomGraphs.EqualGgml*:Programs.TheLiveOnes*:Programs.AGraphWith*:*Sequences.*)
