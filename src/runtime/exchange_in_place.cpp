// ggml's roots as ports of their own, or as references in the frame.

#include <algorithm>
#include <array>
#include <cstring>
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

/// Adds a port for each root that is not a reference.
void add_ports(std::vector<Port>& ports, const graph::Graph& graph, const std::vector<TensorId>& roots,
               const std::vector<Form>& forms) {
    if (roots.size() != forms.size()) {
        throw Error("its ports do not match: its manifest lists {} where the graph has {}", forms.size(),
                    roots.size());
    }
    for (std::size_t i = 0; i < roots.size(); ++i) {
        if (forms[i] == Form::dense) {
            ports.push_back({lower::value_type(graph[roots[i]]), 4});
        } else if (forms[i] == Form::bytes) {
            ports.push_back({ov::element::u8, 1});
        }
    }
}

class InPlace : public Exchange {
public:
    InPlace(const graph::Graph& graph, const lower::Interface& interface)
        : given_(graph.given()),
          returned_(graph.returned()),
          forms_(interface.given),
          layout_{graph.tensors.size(), given_.size()},
          frame_(layout_.words() * sizeof(std::int32_t)),
          inputs_{{ov::element::i32, 1, layout_.words()}, {ov::element::f32, 1}} {
        add_ports(inputs_, graph, given_, interface.given);
        add_ports(outputs_, graph, returned_, interface.returned);
        outputs_.push_back({ov::element::i32, 1});
        bound_.resize(inputs_.size());
        refer(given_.size(), std::as_writable_bytes(std::span(&stash_, 1)));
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
        stash_.clear();
        std::ranges::copy(std::as_bytes(std::span(capture.geometry.layouts)), frame_.begin());
        bind_next({frame_.data(), {static_cast<std::int64_t>(layout_.words())}});
        bind_next({capture.factors.data(), {std::ssize(capture.factors)}});
        for (std::size_t i = 0; i < given_.size(); ++i) {
            const std::span<std::byte> memory = memory_of(given_[i], capture);
            if (forms_[i] == Form::reference) {
                refer(i, memory);
            } else {
                bind_next({memory.data(), capture.geometry[given_[i]].ne});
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

    void refer(std::size_t index, std::span<std::byte> memory) {
        const lower::Reference reference{memory.data(), std::ssize(memory)};
        std::memcpy(&frame_[layout_.place(index)], &reference, sizeof reference);
    }

    std::vector<TensorId> given_;
    std::vector<TensorId> returned_;
    std::vector<Form> forms_;  ///< Of the given roots.
    lower::Frame layout_;
    std::vector<std::byte> frame_;
    std::vector<Port> inputs_;
    std::vector<Port> outputs_;
    std::vector<Memory> bound_;  ///< By input. From one token to the next, few of them change.
    lower::Stash stash_;
};

}  // namespace

std::unique_ptr<Exchange> exchange_in_place(const graph::Graph& graph, const lower::Interface& interface) {
    return std::make_unique<InPlace>(graph, interface);
}

}  // namespace ggml_openvino::runtime
