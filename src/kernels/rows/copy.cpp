// Copies are done in runs that are as long as both views allow.

#include "kernels/rows/copy.h"

#include <algorithm>
#include <array>
#include <cstring>
#include <utility>

#include "kernels/operands.h"
#include "kernels/parallel/scratch.h"
#include "kernels/parallel/tasks.h"
#include "kernels/rows/convert.h"
#include "kernels/rows/ids.h"
#include "kernels/rows/transpose.h"

namespace ggml_openvino::kernels {
namespace {

/// Elements that take about as long to copy as a thread takes to wake.
constexpr std::int64_t grain = 32768;

/// Elements staged on the stack at a time. Every block size divides it.
constexpr std::int64_t stage = 256;

std::int64_t elements(const View& view) {
    return view.ne[0] * view.rows();
}

/// Whether one stride leads through all blocks, so that the view could have any shape.
bool is_flat(const View& view) {
    std::int64_t stride = view.ne[0] / info(view.format).block_elements * view.nb[0];
    for (int axis = 1; axis < 4; ++axis) {
        if (view.ne[axis] != 1 && view.nb[axis] != stride) {
            return false;
        }
        stride *= view.ne[axis];
    }
    return true;
}

/// Gives `view` the shape `ne`, if strides can express that.
bool reshape(View& view, const std::array<std::int64_t, 4>& ne) {
    const std::int64_t block = info(view.format).block_elements;
    if (!is_flat(view) || ne[0] % block != 0) {
        return false;
    }
    const std::int64_t row = ne[0] / block * view.nb[0];
    view.ne = ne;
    view.nb = {view.nb[0], row, row * ne[1], row * ne[1] * ne[2]};
    return true;
}

void transpose(View& view) {
    std::swap(view.ne[0], view.ne[1]);
    std::swap(view.nb[0], view.nb[1]);
}

template <std::size_t Bytes>
void copy_rows_of(const View& from, const View& to) {
    for (std::int64_t plane = 0; plane < from.ne[2] * from.ne[3]; ++plane) {
        const std::byte* source = from.row(0, plane % from.ne[2], plane / from.ne[2]);
        std::byte* target = to.row(0, plane % from.ne[2], plane / from.ne[2]);
        const auto [rows, source_stride, target_stride] = std::array{from.ne[1], from.nb[1], to.nb[1]};
        for (std::int64_t i = 0; i < rows; ++i) {
            std::memmove(target + i * target_stride, source + i * source_stride, Bytes);
        }
    }
}

/// The state of a short convolution has two or three floats for each channel, which are moved as one.
bool copy_short_rows(const View& from, const View& to) {
    if (!is_packed_f32(from, 1) || !is_packed_f32(to, 1) || from.ne[0] < 2 || from.ne[0] > 3 ||
        from.rows() > grain) {
        return false;
    }
    from.ne[0] == 2 ? copy_rows_of<2 * sizeof(float)>(from, to) : copy_rows_of<3 * sizeof(float)>(from, to);
    return true;
}

/// Copies between equal shapes, in tiles. Where a row is strided, a tile is so narrow that the cache lines
/// which its first row touches are still there for its last.
void copy_tiles(const Machine& machine, View from, View to) {
    const FormatInfo& source = info(from.format);
    const FormatInfo& target = info(to.format);
    const bool scalar = source.block_elements == 1 && target.block_elements == 1;
    if (copy_short_rows(from, to)) {
        return;
    }
    if (scalar && from.ne[0] < 8 && from.ne[1] > from.ne[0]) {
        transpose(from);
        transpose(to);
    }
    const bool strided = from.nb[0] != source.block_bytes || to.nb[0] != target.block_bytes;
    const bool transposes = scalar && strided && from.format == to.format && source.block_bytes == 4 &&
                            from.nb[1] == 4 && to.nb[0] == 4;
    const std::int64_t width = scalar && strided ? 64 : 8192;
    const std::int64_t height =
        std::max<std::int64_t>(1, (transposes ? 16384 : 2048) / std::min(width, from.ne[0]));
    const std::int64_t across = ceil_div(from.ne[0], width);
    const std::int64_t down = ceil_div(from.ne[1], height);

    const auto copy_range = [&](std::int64_t begin, std::int64_t end) {
        for (std::int64_t tile = begin; tile < end; ++tile) {
            const std::int64_t i0 = tile % across * width;
            const std::int64_t top = tile / across % down * height;
            const std::int64_t i2 = tile / across / down % from.ne[2];
            const std::int64_t i3 = tile / across / down / from.ne[2];
            const std::int64_t length = std::min(width, from.ne[0] - i0);
            const std::int64_t bottom = std::min(top + height, from.ne[1]);
            if (transposes) {
                transpose_words(run_at(from, i0, top, i2, i3).data, from.nb[0],
                                run_at(to, i0, top, i2, i3).data, to.nb[1], length, bottom - top);
                continue;
            }
            for (std::int64_t i1 = top; i1 < bottom; ++i1) {
                convert(machine.isa, run_at(from, i0, i1, i2, i3), run_at(to, i0, i1, i2, i3), length);
            }
        }
    };
    run_ranges(machine, threads_for(machine, elements(from), grain), across * down * from.ne[2] * from.ne[3],
               copy_range);
}

/// Calls `visit(run, packed, length)` for the pieces of rows that make up `count` elements from `first` on,
/// each with its place in `staged`.
template <typename Visit>
void for_pieces(const View& view, std::int64_t first, std::int64_t count, Run staged, const Visit& visit) {
    for (std::int64_t at = first; at < first + count;) {
        const auto [i1, i2, i3] = locate(view, at / view.ne[0]);
        const std::int64_t i0 = at % view.ne[0];
        const std::int64_t length = std::min(view.ne[0] - i0, first + count - at);
        visit(run_at(view, i0, i1, i2, i3), staged, length);
        staged.data += length / info(staged.format).block_elements * staged.stride;
        at += length;
    }
}

/// Copies between shapes that have nothing in common, through a packed buffer.
void copy_staged(const Machine& machine, const View& from, const View& to) {
    const Format format = from.format == to.format ? from.format : Format::f32;
    const std::int64_t total = elements(from);
    const auto copy_range = [&](std::int64_t begin, std::int64_t end) {
        alignas(64) std::byte buffer[stage * sizeof(std::int64_t)];
        const Run staged{buffer, format, info(format).block_bytes};
        for (std::int64_t first = begin * stage; first < end * stage; first += stage) {
            const std::int64_t count = std::min(stage, total - first);
            for_pieces(from, first, count, staged,
                       [&](const Run& row, const Run& piece, std::int64_t length) {
                           convert(machine.isa, row, piece, length);
                       });
            for_pieces(to, first, count, staged, [&](const Run& row, const Run& piece, std::int64_t length) {
                convert(machine.isa, piece, row, length);
            });
        }
    };
    run_ranges(machine, threads_for(machine, total, grain), ceil_div(total, stage), copy_range);
}

/// How far into `ids` the row after the first id's is named, or 1. In a transposed V cache that is the width
/// of a token, whose elements each go to another cache line.
std::int64_t find_period(const View& ids) {
    constexpr std::int64_t widest = 16384;
    const std::int64_t neighbour = id_at(ids, 0) + 1;
    for (std::int64_t i = 1; i < std::min(ids.ne[0], widest); ++i) {
        if (id_at(ids, i) == neighbour) {
            return i;
        }
    }
    return 1;
}

/// Writes word i to the row that id i names, going through words a `period` apart first.
template <typename Word>
void scatter(const std::byte* words, std::int64_t count, std::int64_t period, const View& ids, std::byte* to,
             std::int64_t stride) {
    for (std::int64_t phase = 0; phase < period; ++phase) {
        for (std::int64_t i = phase; i < count; i += period) {
            std::memcpy(to + id_at(ids, i) * stride, words + i * sizeof(Word), sizeof(Word));
        }
    }
}

/// SET_ROWS where each row is one `Word`. Converts some periods of the column at a time.
template <typename Word>
void set_elements(const Machine& machine, const View& from, const View& ids, const View& to) {
    const std::int64_t period = find_period(ids);
    const std::int64_t batch = std::max(16 * period, stage);
    const std::int64_t batches = ceil_div(from.ne[1], batch);
    const auto set_range = [&](std::int64_t begin, std::int64_t end) {
        const Scratch scratch(batch * sizeof(Word));
        const Run staged{scratch.bytes(), to.format, sizeof(Word)};
        for (std::int64_t b = begin; b < end; ++b) {
            const std::int64_t first = b % batches * batch;
            const std::int64_t count = std::min(batch, from.ne[1] - first);
            const std::int64_t i2 = b / batches % from.ne[2];
            const std::int64_t i3 = b / batches / from.ne[2];
            convert(machine.isa, {from.row(first, i2, i3), from.format, from.nb[1]}, staged, count);

            View column = ids;
            column.data = ids.row(i2 % ids.ne[1], i3 % ids.ne[2]) + first * ids.nb[0];
            scatter<Word>(staged.data, count, period, column, to.row(0, i2, i3), to.nb[1]);
        }
    };
    run_ranges(machine, threads_for(machine, elements(from), grain / 4), batches * from.ne[2] * from.ne[3],
               set_range);
}

}  // namespace

void copy(const Machine& machine, const View& from, const View& to) {
    if (from.empty()) {
        return;
    }
    View source = from;
    View target = to;
    if (is_flat(from) && is_flat(to)) {
        reshape(source, {elements(from), 1, 1, 1});
    }
    if (source.ne == target.ne || reshape(target, source.ne) || reshape(source, target.ne)) {
        copy_tiles(machine, source, target);
    } else {
        copy_staged(machine, from, to);
    }
}

void concat(const Machine& machine, const View& first, const View& second, int axis, const View& to) {
    if (to.empty()) {
        return;
    }
    const std::int64_t skipped = first.ne[axis] / (axis == 0 ? info(to.format).block_elements : 1);
    copy(machine, first, {to.data, to.format, first.ne, to.nb});
    copy(machine, second, {to.data + skipped * to.nb[axis], to.format, second.ne, to.nb});
}

void get_rows(const Machine& machine, const View& from, const View& ids, const View& to) {
    if (to.empty()) {
        return;
    }
    check_ids(ids, from.ne[1], IdKind::row);
    // A row may be a whole layer's recurrent state, which is too much for one thread.
    const std::int64_t pieces = ceil_div(to.ne[0], grain);
    const auto get_range = [&](std::int64_t begin, std::int64_t end) {
        for (std::int64_t piece = begin; piece < end; ++piece) {
            const auto [i1, i2, i3] = locate(to, piece / pieces);
            const std::int64_t i0 = piece % pieces * grain;
            convert(machine.isa, run_at(from, i0, id_at(ids, i1, i2, i3), i2, i3), run_at(to, i0, i1, i2, i3),
                    std::min(grain, to.ne[0] - i0));
        }
    };
    run_ranges(machine, threads_for(machine, elements(to), grain), pieces * to.rows(), get_range);
}

bool holds_rows(const View& view, const View& from, const View& ids) {
    bool holds = is_packed_f32(view) && from.format == Format::f32 && has_packed_rows(from) &&
                 ids.rows() == 1 && !view.empty() && elements(view) == ids.ne[0] * from.ne[0];
    for (std::int64_t i = 0; holds && i < ids.ne[0]; ++i) {
        const std::int64_t id = id_at(ids, i);
        holds = id >= 0 && id < from.ne[1] && floats(from.row(id)) == floats(view.data) + i * from.ne[0];
    }
    return holds;
}

void set_rows(const Machine& machine, const View& from, const View& ids, const View& to) {
    if (from.empty()) {
        return;
    }
    check_ids(ids, to.ne[1], IdKind::row);
    if (from.ne[0] == 1 && info(to.format).block_bytes == 2) {
        set_elements<std::uint16_t>(machine, from, ids, to);
    } else if (from.ne[0] == 1 && info(to.format).block_bytes == 4) {
        set_elements<std::uint32_t>(machine, from, ids, to);
    } else {
        const auto set_range = [&](std::int64_t begin, std::int64_t end) {
            for (std::int64_t row = begin; row < end; ++row) {
                const auto [i1, i2, i3] = locate(from, row);
                const std::int64_t id = id_at(ids, i1, i2 % ids.ne[1], i3 % ids.ne[2]);
                convert(machine.isa, run_at(from, 0, i1, i2, i3), run_at(to, 0, id, i2, i3), from.ne[0]);
            }
        };
        run_ranges(machine, threads_for(machine, elements(from), grain), from.rows(), set_range);
    }
}

}  // namespace ggml_openvino::kernels
