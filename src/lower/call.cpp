#include "lower/call.h"

#include <nlohmann/json.hpp>

namespace ggml_openvino::lower {

NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(Operand, tensor, format, packed, slot)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(Slot, kind, place, readers, contents, shape)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(Step, kernel, sources, results, arguments)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(Call, slots, steps, ordered)

std::string encode(const Call& call) {
    return nlohmann::json(call).dump();
}

Call decode_call(const std::string& text) {
    return nlohmann::json::parse(text).get<Call>();
}

}  // namespace ggml_openvino::lower
