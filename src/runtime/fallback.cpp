// The target hears of the new rows of a KV cache one by one, so that it need not send the whole cache again.

#include "runtime/fallback.h"

#include <algorithm>
#include <span>
#include <string_view>
#include <vector>

#include "kernels/rows/ids.h"
#include "runtime/counters.h"

namespace ggml_openvino::runtime {
namespace {

using formats::IdKind;
using host::GgmlTensor;
using Bytes = std::span<const std::byte>;

/// For fewer elements, waking threads takes longer than the op.
constexpr std::int64_t worth_threads = 1 << 16;

Bytes root_of(const GgmlTensor& tensor) {
    return host::bytes_of(tensor.view_src != nullptr ? *tensor.view_src : tensor);
}

kernels::View checked_ids(const GgmlTensor& ids, std::int64_t count, IdKind kind, const host::Host& ggml) {
    const bool is_wide = std::string_view(ggml.type_name(ids.type)) == "i64";
    kernels::View view{static_cast<std::byte*>(ids.data),
                       is_wide ? formats::Format::i64 : formats::Format::i32, ids.ne};
    std::ranges::copy(ids.nb, view.nb.begin());
    kernels::check_ids(view, count, kind);
    return view;
}

std::vector<Bytes> rows_set(const GgmlTensor& table, const kernels::View& ids) {
    std::vector<Bytes> rows;
    const auto bytes = [&](std::int64_t index, std::size_t axis) {
        return static_cast<std::size_t>(index) * table.nb[axis];
    };
    for (std::int64_t i3 = 0; i3 < table.ne[3]; ++i3) {
        for (std::int64_t i2 = 0; i2 < table.ne[2]; ++i2) {
            const std::byte* matrix = static_cast<const std::byte*>(table.data) + bytes(i2, 2) + bytes(i3, 3);
            for (std::int64_t i1 = 0; i1 < ids.ne[0]; ++i1) {
                const std::int64_t id = kernels::id_at(ids, i1, i2 % ids.ne[1], i3 % ids.ne[2]);
                rows.emplace_back(matrix + bytes(id, 1), std::min(table.nb[1], bytes(table.ne[0], 0)));
            }
        }
    }
    return rows;
}

}  // namespace

void Fallback::compute(const GgmlTensor& node, int threads) {
    ++counters().nodes_passed_on;
    const std::int64_t elements = node.ne[0] * node.ne[1] * node.ne[2] * node.ne[3];
    if (elements == 0) {
        return;
    }
    target_.bring_to_host(root_of(node));
    for (const GgmlTensor* source : node.src) {
        if (source != nullptr) {
            target_.bring_to_host(root_of(*source));
        }
    }
    const std::string_view op = host_.function_name(node);
    std::vector<Bytes> written{root_of(node)};
    std::int64_t work = elements;
    if (op == "GET_ROWS") {
        checked_ids(*node.src[1], node.src[0]->ne[1], IdKind::row, host_);
    } else if (op == "ADD_ID") {
        checked_ids(*node.src[2], node.src[1]->ne[1], IdKind::expert, host_);
    } else if (op == "SSM_SCAN") {
        checked_ids(*node.src[6], node.src[0]->ne[3], IdKind::state, host_);
    } else if (op == "SET_ROWS") {
        written = rows_set(node, checked_ids(*node.src[1], node.ne[1], IdKind::row, host_));
        work = std::ssize(written) * node.ne[0];
    } else if (op.starts_with("MUL_MAT") || op == "FLASH_ATTN_EXT") {
        work = worth_threads;
    }
    const host::CpuBackend& backend = backend_ ? *backend_ : backend_.emplace(host_);
    backend.compute(node, work < worth_threads ? 1 : std::max(threads, 1));
    target_.note_write(root_of(node), written);
}

}  // namespace ggml_openvino::runtime
