// Plans and threads matmuls. It rounds the activations, groups them by the matrix that they meet, and gives
// each task to the GEMV or the GEMM in simd/.

#include "kernels/matmul/matmul.h"

#include <algorithm>
#include <utility>

#include "kernels/matmul/reference.h"
#include "kernels/parallel/scratch.h"
#include "kernels/parallel/tasks.h"
#include "kernels/rows/convert.h"
#include "kernels/rows/ids.h"
#include "kernels/simd/routines.h"
#include "kernels/small_vector.h"
#include "os/cpu.h"

namespace ggml_openvino::kernels {
namespace {

/// The most that prepared activations may take. More rows than fit are multiplied a slab at a time.
constexpr std::int64_t slab_bytes = std::int64_t{16} << 20;

/// Multiply-adds that repay waking a thread, and activations that do.
constexpr std::int64_t matmul_grain = 1 << 20;
constexpr std::int64_t prepare_grain = 1 << 15;

/// Multiply-adds that repay claiming a task. The threads finish up to one task apart.
constexpr std::int64_t task_grain = 1 << 18;

/// Fetching a weight takes about as long as using it for this many inputs.
constexpr std::int64_t fetch_cost = 8;

constexpr std::int64_t prefetch_bytes = 8192;
constexpr std::int64_t long_row_bytes = 2048;

/// One row of `x` meets one matrix.
struct Use {
    const std::byte* matrix;
    std::int64_t row;
    float* result;
};

/// The activations of a slab, prepared for one format of weights.
struct Prepared {
    Format format;
    FormatRoutines routines;
    std::int64_t stride;
    std::byte* data = nullptr;
};

/// A matrix with all its inputs, divided into tasks of `rows` by `inputs`.
struct MatrixJob {
    const Prepared* prepared;
    Matrix weights;
    std::int64_t first_use;
    std::int64_t uses;
    std::int64_t rows = 0;
    std::int64_t inputs = 0;
    std::int64_t first_task = 0;

    [[nodiscard]] bool is_gemv() const { return uses <= prepared->routines.gemv_limit; }
    [[nodiscard]] std::int64_t work() const { return weights.rows * weights.columns * (uses + fetch_cost); }
    [[nodiscard]] std::int64_t row_blocks() const { return ceil_div(weights.rows, rows); }
    [[nodiscard]] std::int64_t tasks() const { return row_blocks() * ceil_div(uses, inputs); }

    /// Divides the rows first, since each further block of the inputs unpacks the weights once more.
    void partition(std::int64_t pieces) {
        // In multiples that fill the cache lines of results and the tiles of every instruction set.
        rows = round_up(ceil_div(weights.rows, pieces), is_gemv() ? 16 : 64);
        const std::int64_t input_blocks =
            std::clamp<std::int64_t>(pieces / row_blocks(), 1, ceil_div(uses, 64));
        inputs = round_up(ceil_div(uses, input_blocks), 12);
    }
};

Matrix matrix_at(const std::byte* data, const View& weights) {
    const std::int64_t row_bytes = row_bytes_of(weights);
    const std::int64_t rows_ahead = round_up(ceil_div(prefetch_bytes, row_bytes), 4);
    Matrix matrix{data, weights.nb[1], weights.ne[1], weights.ne[0], rows_ahead * weights.nb[1]};
    // Zen 5 reads a tenth faster that way. What the hint does differs between designs, and no other is
    // measured.
    matrix.non_temporal = os::cpu().is_zen5_or_later;
    // Intel's own prefetcher keeps up with long rows of scalars. Ice Lake reads them a tenth faster unaided.
    if (!os::cpu().is_amd && info(weights.format).block_elements == 1 && row_bytes >= long_row_bytes) {
        matrix.ahead = 0;
    }
    return matrix;
}

/// The matmuls of one slab of activations.
class Plan {
public:
    /// Adds a matmul's uses, whose rows count from the slab's first.
    void add(const View& weights, const Prepared& prepared, SmallVector<Use>& uses) {
        if (!std::ranges::is_sorted(uses, {}, &Use::matrix)) {
            std::ranges::stable_sort(uses, {}, &Use::matrix);
        }
        inputs_.reserve(inputs_.size() + uses.size());
        outputs_.reserve(outputs_.size() + uses.size());
        for (std::size_t i = 0; i < uses.size(); ++i) {
            if (i == 0 || uses[i].matrix != uses[i - 1].matrix) {
                jobs_.push_back({&prepared, matrix_at(uses[i].matrix, weights), std::ssize(inputs_), 0});
            }
            ++jobs_.back().uses;
            inputs_.push_back(prepared.data + uses[i].row * prepared.stride);
            outputs_.push_back(uses[i].result);
        }
    }

    void run(const Machine& machine) {
        std::int64_t work = 0;
        for (const MatrixJob& job : jobs_) {
            work += job.work();
        }
        const int threads = threads_for(machine, work, matmul_grain);
        // Several tasks each let the threads even out. They cost little where nothing is unpacked.
        const bool is_gemv = std::ranges::all_of(jobs_, &MatrixJob::is_gemv);
        const std::int64_t share =
            threads == 1 ? work : std::max(work / threads / (is_gemv ? 32 : 8), task_grain);
        std::int64_t tasks = 0;
        for (MatrixJob& job : jobs_) {
            job.partition(ceil_div(job.work(), share));
            job.first_task = tasks;
            tasks += job.tasks();
        }
        run_tasks(machine, threads, tasks, [this](std::int64_t task) { run_task(task); });
    }

private:
    void run_task(std::int64_t task) const {
        const MatrixJob& job = *std::prev(std::ranges::upper_bound(jobs_, task, {}, &MatrixJob::first_task));
        const std::int64_t top = (task - job.first_task) % job.row_blocks() * job.rows;
        const std::int64_t first = (task - job.first_task) / job.row_blocks() * job.inputs;
        Matrix block = job.weights;
        block.data += top * block.stride;
        block.rows = std::min(job.rows, block.rows - top);
        // On AMD's cores those products are twice as fast as f32's. On Intel's they are no faster.
        static const bool bf16_dots = os::cpu().avx512_bf16 && os::cpu().is_amd;
        const Batch batch{&inputs_[job.first_use + first],
                          &outputs_[job.first_use + first],
                          std::min(job.inputs, job.uses - first),
                          top,
                          /*accumulate=*/false,
                          bf16_dots};
        const Scratch panels(job.is_gemv() ? 0 : panel_bytes);
        job.prepared->routines.matmul(block, batch, panels.bytes());
    }

    SmallVector<MatrixJob> jobs_;
    SmallVector<const std::byte*> inputs_;
    SmallVector<float*> outputs_;
};

void prepare(const Machine& machine, const View& x, std::int64_t first, std::int64_t count,
             std::span<const Prepared> forms) {
    const auto prepare_range = [&](std::int64_t begin, std::int64_t end) {
        const Scratch gathered(has_packed_rows(x) ? 0 : x.ne[0] * std::int64_t{sizeof(float)});
        for (std::int64_t row = begin; row < end; ++row) {
            const auto [i1, i2, i3] = locate(x, first + row);
            const auto* values = reinterpret_cast<const float*>(x.row(i1, i2, i3));
            if (!has_packed_rows(x)) {
                convert(machine.isa, run_at(x, 0, i1, i2, i3), run_of(gathered.floats()), x.ne[0]);
                values = gathered.floats();
            }
            for (const Prepared& form : forms) {
                form.routines.prepare(values, form.data + row * form.stride, x.ne[0]);
            }
        }
    };
    run_ranges(machine, threads_for(machine, count * x.ne[0], prepare_grain), count, prepare_range);
}

bool is_vectorized(const Machine& machine, const Matmul& op) {
    return machine.isa != Isa::reference && has_packed_rows(op.weights) && !op.weights.empty() &&
           !op.result.empty();
}

/// Runs the matmuls that `is_vectorized` accepts. `dispatch(op, row, use)` calls `use(matrix, result)` for
/// each matrix that a row of `x` meets.
template <typename Dispatch>
void matmul_dispatched(const Machine& machine, std::span<const Matmul> ops, const View& x,
                       const Dispatch& dispatch) {
    SmallVector<Prepared> forms;
    std::int64_t row_bytes = 0;
    const auto form_of = [&](Format format) { return std::ranges::find(forms, format, &Prepared::format); };
    for (const Matmul& op : ops) {
        if (is_vectorized(machine, op) && form_of(op.weights.format) == forms.end()) {
            const FormatRoutines format = routines(machine.isa)->format(op.weights.format);
            forms.push_back({op.weights.format, format, format.prepared_bytes(x.ne[0])});
            row_bytes += forms.back().stride;
        }
    }
    if (row_bytes == 0) {
        return;
    }

    const std::int64_t slab = ceil_div(x.rows(), ceil_div(x.rows() * row_bytes, slab_bytes));
    const Scratch scratch(slab * row_bytes);
    std::byte* next = scratch.bytes();
    for (Prepared& form : forms) {
        form.data = std::exchange(next, next + slab * form.stride);
    }

    SmallVector<Use> uses;
    for (std::int64_t first = 0; first < x.rows(); first += slab) {
        const std::int64_t count = std::min(slab, x.rows() - first);
        prepare(machine, x, first, count, {forms.data(), forms.size()});
        Plan plan;
        for (const Matmul& op : ops) {
            if (!is_vectorized(machine, op)) {
                continue;
            }
            uses.clear();
            for (std::int64_t row = 0; row < count; ++row) {
                dispatch(op, locate(x, first + row), [&](const std::byte* matrix, std::byte* result) {
                    uses.push_back({matrix, row, reinterpret_cast<float*>(result)});
                });
            }
            plan.add(op.weights, *form_of(op.weights.format), uses);
        }
        plan.run(machine);
    }
}

void clear_skipped_slots(const View& result, const View& ids) {
    for (std::int64_t token = 0; token < ids.ne[1]; ++token) {
        for (std::int64_t slot = 0; slot < ids.ne[0]; ++slot) {
            if (id_at(ids, slot, token) == skipped_expert) {
                std::fill_n(floats(result.row(slot, token)), result.ne[0], 0.0F);
            }
        }
    }
}

}  // namespace

void matmul(const Machine& machine, std::span<const Matmul> ops, const View& x) {
    for (const Matmul& op : ops) {
        if (!op.result.empty() && !is_vectorized(machine, op)) {
            reference::matmul(machine, op, x);
        }
    }
    const auto broadcast = [&](const Matmul& op, const RowIndex& row, const auto& use) {
        const auto [i1, i2, i3] = row;
        const View& weights = op.weights;
        use(weights.row(0, i2 * weights.ne[2] / x.ne[2], i3 * weights.ne[3] / x.ne[3]),
            op.result.row(i1, i2, i3));
    };
    matmul_dispatched(machine, ops, x, broadcast);
}

void matmul_experts(const Machine& machine, std::span<const Matmul> ops, const View& x, const View& ids) {
    for (const Matmul& op : ops) {
        check_ids(ids, op.weights.ne[2], IdKind::expert);
        clear_skipped_slots(op.result, ids);
    }
    for (const Matmul& op : ops) {
        if (!op.result.empty() && !is_vectorized(machine, op)) {
            reference::matmul_experts(machine, op, x, ids);
        }
    }
    const auto look_up = [&](const Matmul& op, const RowIndex& row, const auto& use) {
        const std::int64_t token = row[1];
        for (std::int64_t slot = row[0]; slot < ids.ne[0]; slot += x.ne[1]) {
            if (const std::int64_t expert = id_at(ids, slot, token); expert != skipped_expert) {
                use(op.weights.row(0, expert), op.result.row(slot, token));
            }
        }
    };
    matmul_dispatched(machine, ops, x, look_up);
}

}  // namespace ggml_openvino::kernels
