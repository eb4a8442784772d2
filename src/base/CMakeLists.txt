add_library(base STATIC digest.cpp in_tree.cpp log.cpp notice.cpp settings.cpp size.cpp text.cpp)
target_link_libraries(base PUBLIC fmt::fmt-header-only PRIVATE xxhash Threads::Threads)
