add_executable(inventory inventory.cpp)
target_link_libraries(inventory PRIVATE rig lower openvino::runtime)
