add_layer(graph)
target_link_libraries(graph PUBLIC host)
