// Ports that are ggml's roots, as their elements or as references.

#include <algorithm>
#include <array>
#include <span>

#include "base/error.h"
#include "graph/text.h"
#include "lower/stash.h"
#include "lower/value.h"
#include "runtime/arrays.h"
#include "runtime/exchange.h"

namespace ggml_openvino::runtime {
namespace {

using graph::TensorId;
using lower::Form;
using Port = Exchange::Port;

std::vector<Port> ports(const graph::Graph& graph, const std::vector<TensorId>& roots,
                        const std::vector<Form>& forms) {
    if (roots.size() != forms.size()) {
        throw Error("its ports do not match: its manifest lists {} where the graph has {}", forms.size(),
                    roots.size());
    }
    std::vector<Port> all;
    all.reserve(roots.size());
    for (std::size_t i = 0; i < roots.size(); ++i) {
        if (forms[i] == Form::dense) {
            all.push_back({lower::value_type(graph[roots[i]]), 4});
        } else {
            all.push_back({forms[i] == Form::bytes ? ov::element::u8 : ov::element::i32, 1});
        }
    }
    return all;
}

class InPlace : public Exchange {
public:
    InPlace(const graph::Graph& graph, const lower::Interface& interface)
        : given_(graph.given()),
          returned_(graph.returned()),
          inputs_(ports(graph, given_, interface.given)),
          outputs_(ports(graph, returned_, interface.returned)) {
        const Port words{ov::element::i32, 1};
        inputs_.insert(inputs_.begin(), {words, {ov::element::f32, 1}, words});
        outputs_.push_back(words);
        references_.resize(inputs_.size());
        bound_.resize(inputs_.size());
    }

    [[nodiscard]] std::vector<Port> inputs() const override { return inputs_; }
    [[nodiscard]] std::vector<Port> outputs() const override { return outputs_; }

    void bind(ov::InferRequest& request, const graph::Capture& capture) override {
        std::size_t index = 0;
        const auto bind_next = [&](const Memory& memory) {
            if (bound_[index] != memory) {
                const Port& port = inputs_[index];
                const ov::Shape shape(memory.ne.rend() - static_cast<std::ptrdiff_t>(port.rank),
                                      memory.ne.rend());
                request.set_input_tensor(index, wrap(port.type, shape, memory.data));
                bound_[index] = memory;
            }
            ++index;
        };
        const auto refer_next = [&](std::span<std::byte> memory) {
            references_[index] = {memory.data(), std::ssize(memory)};
            bind_next({&references_[index], {sizeof(lower::Reference) / 4}});
        };
        const auto geometry = std::as_bytes(std::span(capture.geometry.layouts));
        bind_next({geometry.data(), {std::ssize(geometry) / 4}});
        bind_next({capture.factors.data(), {std::ssize(capture.factors)}});
        stash_.clear();
        refer_next(std::as_writable_bytes(std::span(&stash_, 1)));
        for (const TensorId root : given_) {
            const std::span<std::byte> memory = memory_of(root, capture);
            if (inputs_[index].rank == 1) {
                refer_next(memory);
            } else {
                bind_next({memory.data(), capture.geometry[root].ne});
            }
        }
    }

    void collect(ov::InferRequest& request, const graph::Capture& capture) override {
        for (std::size_t i = 0; i < returned_.size(); ++i) {
            const ov::Tensor output = request.get_output_tensor(i);
            const std::span<std::byte> memory = memory_of(returned_[i], capture);
            if (output.get_byte_size() != memory.size()) {
                throw Error("output {} has the shape {}, which does not fill {}", i,
                            output.get_shape().to_string(), graph::describe(returned_[i], capture));
            }
            if (!memory.empty()) {
                std::copy_n(static_cast<const std::byte*>(output.data()), memory.size(), memory.begin());
            }
        }
    }

private:
    struct Memory {
        const void* data = nullptr;
        std::array<std::int64_t, 4> ne{-1};

        bool operator==(const Memory&) const = default;
    };

    std::vector<TensorId> given_;
    std::vector<TensorId> returned_;
    std::vector<Port> inputs_;
    std::vector<Port> outputs_;
    std::vector<Memory> bound_;                 ///< By input. From one token to the next, few of them change.
    std::vector<lower::Reference> references_;  ///< By input.
    lower::Stash stash_;
};

}  // namespace

std::unique_ptr<Exchange> exchange_in_place(const graph::Graph& graph, const lower::Interface& interface) {
    return std::make_unique<InPlace>(graph, interface);
}

}  // namespace ggml_openvino::runtime
