// Prints the rules and formats of this build as JSON, for the manual's tables. See tools/manual.py.

#include <ggml.h>
#include <nlohmann/json.hpp>

#include <array>
#include <cstdio>
#include <utility>

#include "formats/format.h"
#include "lower/rule.h"

namespace ggml_openvino {
namespace {

using nlohmann::json;

json names_of(lower::Types set) {
    namespace types = lower::types;
    constexpr std::array names{std::pair{types::f32, "f32"},
                               std::pair{types::half, "half"},
                               std::pair{types::quantized, "quantized"},
                               std::pair{types::i32, "i32"},
                               std::pair{types::i64, "i64"},
                               std::pair{types::optional, "optional"}};
    json found = json::array();
    for (const auto& [type, name] : names) {
        if ((set & type) != 0) {
            found.push_back(name);
        }
    }
    return found;
}

json list_rules() {
    json list = json::array();
    for (const lower::Rule& rule : lower::rules()) {
        json sources = json::array();
        for (const lower::Types source : rule.sources) {
            if ((source & ~lower::types::optional) != 0) {
                sources.push_back(names_of(source));
            }
        }
        list.push_back({{"op", rule.op},
                        {"sources", sources},
                        {"result", names_of(rule.result)},
                        {"conditional", rule.accepts != nullptr}});
    }
    return list;
}

json list_formats() {
    json list = json::array();
    for (const formats::Format format : formats::all_formats()) {
        if (const formats::FormatInfo& info = formats::info(format); info.decodable) {
            list.push_back({{"name", info.name},
                            {"elements", info.block_elements},
                            {"bytes", info.block_bytes},
                            {"writable", info.writable}});
        }
    }
    return list;
}

/// Those of the ggml that the tests link. Unary functions and gated units count one by one, as rules do.
json list_host_ops() {
    json list = json::array();
    for (int op = 0; op < GGML_OP_COUNT; ++op) {
        if (op != GGML_OP_UNARY && op != GGML_OP_GLU) {
            list.push_back(ggml_op_name(static_cast<ggml_op>(op)));
        }
    }
    for (int op = 0; op < GGML_UNARY_OP_COUNT; ++op) {
        list.push_back(ggml_unary_op_name(static_cast<ggml_unary_op>(op)));
    }
    for (int op = 0; op < GGML_GLU_OP_COUNT; ++op) {
        list.push_back(ggml_glu_op_name(static_cast<ggml_glu_op>(op)));
    }
    return list;
}

}  // namespace
}  // namespace ggml_openvino

int main() {  // NOLINT(bugprone-exception-escape): a test's tool may end on any error.
    using namespace ggml_openvino;
    const json all{{"rules", list_rules()}, {"formats", list_formats()}, {"host_ops", list_host_ops()}};
    std::puts(all.dump().c_str());
}
