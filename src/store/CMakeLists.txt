add_layer(store)
target_link_libraries(store PUBLIC base Threads::Threads)
