add_library(runtime STATIC
    arrays.cpp
    blob.cpp
    build_id.cpp
    catalog.cpp
    codebooks.cpp
    compiler.cpp
    counters.cpp
    device.cpp
    diagnostics.cpp
    example_data.cpp
    exchange_by_value.cpp
    exchange_in_place.cpp
    identity.cpp
    instance.cpp
    inventory.cpp
    ledger.cpp
    manifest.cpp
    mirror.cpp
    pages.cpp
    processor.cpp
    program.cpp
    prover.cpp
    refusals.cpp
    stream.cpp
    verdicts.cpp
)
target_link_libraries(runtime PUBLIC lower store PRIVATE openvino::runtime nlohmann_json::nlohmann_json)
target_link_options(runtime INTERFACE LINKER:--build-id=sha1)
target_precompile_headers(runtime PRIVATE <openvino/runtime/infer_request.hpp> <fmt/format.h>)
