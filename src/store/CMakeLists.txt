add_library(store STATIC entry.cpp folder.cpp image.cpp key.cpp lock.cpp store.cpp)
target_link_libraries(store PUBLIC base Threads::Threads)
