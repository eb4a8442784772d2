add_suite(runtime
    SOURCES
        blob_test.cpp
        collision_test.cpp
        compiler_test.cpp
        program_cache_test.cpp
        properties_test.cpp
        property_test.cpp
        random_graph.cpp
        sequences_test.cpp
        stream_test.cpp
        threads_test.cpp
    LIBRARIES rig targets openvino::runtime
)
add_targets(runtime *Collisions.*:RandomGraphs.EqualGgml*:Programs.TheLiveOnes*:Programs.AGraphWith*:*Sequences.*)
add_targets(runtime Streams.* concurrency)
