add_layer(host)
target_link_libraries(host PUBLIC base)
