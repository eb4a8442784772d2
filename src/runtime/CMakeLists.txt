add_library(runtime STATIC
    build_id.cpp
    catalog.cpp
    compiler.cpp
    counters.cpp
    device.cpp
    diagnostics.cpp
    instance.cpp
    inventory.cpp
    manifest.cpp
    program.cpp
    stream.cpp
)
target_link_libraries(runtime PUBLIC lower store PRIVATE openvino::runtime nlohmann_json::nlohmann_json)
target_link_options(runtime INTERFACE LINKER:--build-id=sha1)
