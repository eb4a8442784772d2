#include "kernels/attention_cut.h"

#include <algorithm>
#include <numeric>

#include "kernels/convert.h"
#include "kernels/routines.h"
#include "kernels/tasks.h"

namespace ggml_openvino::kernels {
namespace {

constexpr std::int64_t shortest_stretch = tile_cells / 2;

/// A party's tile of keys. It, the values and the next of both should stay in the second-level cache.
constexpr std::int64_t party_tile_bytes = 32768;
constexpr std::int64_t shortest_tile = 32;

}  // namespace

Cut::Cut(const Attention& a, int threads)
    : group(std::gcd(a.q.ne[2] / a.k.ne[2], a.q.ne[2] / a.v.ne[2])),
      groups(a.q.ne[2] / group),
      family_size(group * a.q.ne[1]),
      families(groups * a.q.ne[3]) {
    const std::int64_t length = a.cells();
    // Narrower bands unpack the cache more often, and stretches must be merged: both only to fill the
    // threads.
    const std::int64_t wanted = threads == 1 ? 1 : 4 * threads;
    if (family_size <= few_inputs && groups > 1 && interleaves(a.k) &&
        a.q.ne[3] * ceil_div(length, shortest_stretch) >= wanted) {
        party = groups;
        tile = std::clamp(party_tile_bytes / a.k.nb[1] / shortest_tile * shortest_tile, shortest_tile,
                          tile_cells);
    }
    parties = families / party;
    const bool plenty = families * ceil_div(family_size, tile_queries) >= wanted;
    band = std::min(family_size, plenty ? tile_queries : tile_queries / 2);
    bands = ceil_div(family_size, band);
    stretch = round_up(ceil_div(length, ceil_div(wanted, parties * bands)),
                       party > 1 ? shortest_tile : shortest_stretch);
    stretches = ceil_div(length, stretch);
}

bool Cut::interleaves(const View& cache) const {
    const std::int64_t row_bytes = row_bytes_of(cache);
    return cache.ne[2] == groups && cache.nb[2] == row_bytes && cache.nb[1] == groups * row_bytes;
}

}  // namespace ggml_openvino::kernels
