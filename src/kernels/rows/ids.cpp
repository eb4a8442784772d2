// The one check of ids, for the kernels and for the device target.

#include "kernels/rows/ids.h"

#include <array>

#include "base/error.h"

namespace ggml_openvino::kernels {

void check_ids(const View& ids, std::int64_t count, IdKind kind) {
    constexpr std::array nouns{"row", "state", "expert", "cell"};
    for (std::int64_t i2 = 0; i2 < ids.ne[2]; ++i2) {
        for (std::int64_t i1 = 0; i1 < ids.ne[1]; ++i1) {
            for (std::int64_t i0 = 0; i0 < ids.ne[0]; ++i0) {
                const std::int64_t id = id_at(ids, i0, i1, i2);
                const bool is_gap = kind == IdKind::cell || (kind == IdKind::expert && id == skipped_expert);
                if (id < 0 ? !is_gap : id >= count) {
                    throw Error("{} {} does not exist: there are {}",
                                nouns.at(static_cast<std::size_t>(kind)), id, count);
                }
            }
        }
    }
}

}  // namespace ggml_openvino::kernels
