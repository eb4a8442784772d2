// Ports of a pure function: windows on ggml's memory and indices go in, and results are written back.

#include <algorithm>
#include <atomic>
#include <span>

#include "base/error.h"
#include "graph/text.h"
#include "kernels/ids.h"
#include "kernels/rows.h"
#include "lower/value.h"
#include "runtime/arrays.h"
#include "runtime/device.h"
#include "runtime/exchange.h"
#include "runtime/mirror.h"

namespace ggml_openvino::runtime {
namespace {

using graph::Capture;
using graph::Index;
using graph::TensorId;
using graph::Window;
using kernels::Format;
using kernels::View;
using lower::Feed;
using lower::IdCheck;

Format carrier(const Feed& feed, const graph::Graph& graph) {
    if (feed.kind == Feed::Kind::halves) {
        return Format::f16;
    }
    return lower::value_format(graph[feed.route.to.tensor]);
}

/// The row that SET_ROWS writes for each of its source's. Throws if an id names none.
graph::RowOf rows_named(const Window& written, const Capture& capture) {
    if (written.ids == graph::absent || capture.geometry[written.tensor].elements() == 0) {
        return {};
    }
    const View ids = view_of(written.ids, capture);
    kernels::check_ids(ids, capture.geometry[written.placed_as].ne[1], kernels::IdKind::row);
    return
        [ids](const Index& at) { return kernels::id_at(ids, at[1], at[2] % ids.ne[1], at[3] % ids.ne[2]); };
}

/// The bytes that a write changes, a row at a time.
std::vector<Region> footprint(const Window& written, const Capture& capture) {
    const View to = view_of(written.placed_as, capture);
    const kernels::FormatInfo& format = kernels::info(to.format);
    const auto row_size =
        static_cast<std::size_t>((to.ne[0] / format.block_elements - 1) * to.nb[0] + format.block_bytes);
    const graph::RowOf row_of = rows_named(written, capture);
    const Index& sizes = capture.geometry[written.tensor].ne;
    std::vector<Region> rows;
    for (Index at{}; at[3] < sizes[3]; ++at[3]) {
        for (at[2] = 0; at[2] < sizes[2]; ++at[2]) {
            for (at[1] = 0; at[1] < sizes[1]; ++at[1]) {
                rows.emplace_back(to.row(row_of ? row_of(at) : at[1], at[2], at[3]), row_size);
            }
        }
    }
    return rows;
}

/// The host writes to the scheduler's buffers without a word to us.
bool lasts(TensorId root, const Capture& capture) {
    return capture.host->usage_of(*capture.bindings[static_cast<std::size_t>(root)]) != host::Usage::compute;
}

class ByValue : public Exchange {
public:
    ByValue(const Device& device, const graph::Graph& graph, const lower::Interface& interface)
        : device_(device),
          feeds_(interface.feeds),
          writes_(interface.writes),
          id_checks_(interface.id_checks),
          staged_(feeds_.size()) {
        for (const Feed& feed : feeds_) {
            if (feed.kind == Feed::Kind::elements || feed.kind == Feed::Kind::halves) {
                inputs_.push_back({lower::element_type(carrier(feed, graph)), 4});
            } else {
                inputs_.push_back(
                    {feed.kind == Feed::Kind::factors ? ov::element::f32 : ov::element::i32, 1});
            }
        }
        for (const Window& write : writes_) {
            outputs_.push_back({lower::value_type(graph[write.tensor]), 4});
        }
        for (const IdCheck& check : id_checks_) {
            if (check.output != IdCheck::in_memory) {
                outputs_.resize(std::max(outputs_.size(), port_of(check) + 1), {ov::element::i32, 4});
            }
        }
    }

    [[nodiscard]] std::vector<Port> inputs() const override { return inputs_; }
    [[nodiscard]] std::vector<Port> outputs() const override { return outputs_; }

    void bind(ov::InferRequest& request, const Capture& capture) override {
        static std::atomic<std::uint64_t> runs;
        run_ = ++runs;
        for (std::size_t port = 0; port < feeds_.size(); ++port) {
            request.set_input_tensor(port, feed(port, capture));
        }
    }

    void collect(ov::InferRequest& request, const Capture& capture) override {
        for (const IdCheck& check : id_checks_) {
            if (capture.geometry[check.result].elements() > 0) {
                const View ids =
                    check.output == IdCheck::in_memory
                        ? view_of(check.ids, capture)
                        : view_of(request.get_output_tensor(port_of(check)), capture.geometry[check.ids].ne);
                kernels::check_ids(ids, capture.geometry[check.count], check.kind);
            }
        }
        for (std::size_t port = 0; port < writes_.size(); ++port) {
            if (capture.geometry[writes_[port].tensor].elements() > 0) {
                write(writes_[port], request.get_output_tensor(port), capture);
            }
        }
    }

private:
    [[nodiscard]] std::size_t port_of(const IdCheck& check) const {
        return writes_.size() + static_cast<std::size_t>(check.output);
    }

    ov::Tensor feed(std::size_t port, const Capture& capture) {
        const auto& [kind, route] = feeds_[port];
        const auto geometry = std::as_bytes(std::span(capture.geometry.layouts));
        switch (kind) {
            case Feed::Kind::geometry:
                return wrap(ov::element::i32, {geometry.size() / sizeof(std::int32_t)}, geometry.data());
            case Feed::Kind::factors:
                return wrap(ov::element::f32, {capture.factors.size()}, capture.factors.data());
            case Feed::Kind::elements:
            case Feed::Kind::halves:
                return elements(port, capture);
            case Feed::Kind::pulled:
                return indices(port, graph::pull(route, capture.graph, capture.geometry));
            case Feed::Kind::sources:
                moves_ = graph::push(route, capture.graph, capture.geometry, rows_named(route.from, capture));
                return indices(port, moves_.sources);
            case Feed::Kind::destinations:
                break;
        }
        return indices(port, moves_.destinations);
    }

    /// Memory of the port's own.
    ov::Tensor& staged(std::size_t port, const ov::Shape& shape) {
        if (!staged_[port] || staged_[port].get_shape() != shape) {
            staged_[port] = ov::Tensor(inputs_[port].type, shape);
        }
        return staged_[port];
    }

    ov::Tensor indices(std::size_t port, const graph::Rows& rows) {
        ov::Tensor& tensor = staged(port, {rows.size()});
        std::ranges::copy(rows, tensor.data<std::int32_t>());
        return tensor;
    }

    ov::Tensor elements(std::size_t port, const Capture& capture) {
        const Window& window = feeds_[port].route.to;
        const TensorId root = capture.graph[window.tensor].root;
        const Mirror::Subject subject{view_of(window.tensor, capture, window.order),
                                      window.sizes(capture.geometry), carrier(feeds_[port], capture.graph)};
        const graph::Lattice lattice = window.lattice(capture.graph, capture.geometry);
        const bool as_it_lies = subject.source.format == subject.carrier &&
                                subject.source.ne == subject.sizes && lattice.packed();

        ov::Tensor tensor;
        if (!(as_it_lies && device_.is_cpu()) && !lattice.empty() && lasts(root, capture)) {
            tensor = mirrored(subject, memory_of(root, capture), lattice);
        }
        if (!tensor && as_it_lies) {
            tensor = wrap(inputs_[port].type, shape_of(subject.sizes), subject.source.data);
        } else if (!tensor) {
            tensor = staged(port, shape_of(subject.sizes));
            stage(subject.source, tensor);
        }
        return tensor;
    }

    /// Nothing if the root cannot be mirrored.
    ov::Tensor mirrored(const Mirror::Subject& subject, Region root, const graph::Lattice& lattice) {
        ov::Tensor tensor;
        device_.ledger().with_mirrors(root, [&](Ledger::Mirrors& mirrors) {
            auto found = std::ranges::find(mirrors, subject, &Mirror::subject);
            if (found == mirrors.end()) {
                std::erase_if(mirrors, [&](const auto& mirror) { return mirror->last_run != run_; });
                found = mirrors.insert(mirrors.end(),
                                       std::make_shared<Mirror>(device_, subject, root.data(), lattice));
            }
            (*found)->last_run = run_;
            tensor = (*found)->refreshed();
        });
        return tensor;
    }

    void write(const Window& window, const ov::Tensor& output, const Capture& capture) const {
        if (output.get_shape() != shape_of(window.sizes(capture.geometry))) {
            throw Error("an output has the shape {}, which is not that of {}", output.get_shape().to_string(),
                        graph::describe(window.tensor, capture));
        }
        const TensorId root = capture.graph[window.placed_as].root;
        if (lasts(root, capture)) {
            device_.ledger().changed(memory_of(root, capture), footprint(window, capture));
        }
        const View from = view_of(output, capture.geometry[window.tensor].ne);
        const View to = view_of(window.placed_as, capture);
        if (window.ids == graph::absent) {
            update(from, to);
        } else {
            kernels::set_rows(kernels::this_thread(), from, view_of(window.ids, capture), to);
        }
    }

    const Device& device_;
    std::vector<Feed> feeds_;
    std::vector<Window> writes_;
    std::vector<IdCheck> id_checks_;
    std::vector<Port> inputs_;
    std::vector<Port> outputs_;
    std::vector<ov::Tensor> staged_;  ///< By input.
    graph::Moves moves_;
    std::uint64_t run_ = 0;
};

}  // namespace

std::unique_ptr<Exchange> exchange_by_value(const Device& device, const graph::Graph& graph,
                                            const lower::Interface& interface) {
    return std::make_unique<ByValue>(device, graph, interface);
}

}  // namespace ggml_openvino::runtime
