add_layer(base)
target_link_libraries(base PUBLIC os fmt::fmt-header-only PRIVATE xxhash Threads::Threads)
