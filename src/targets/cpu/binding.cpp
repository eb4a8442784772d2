// Fills the argument block before each run, and copies the outputs to ggml's memory after it.

#include "targets/cpu/binding.h"

#include <algorithm>
#include <array>
#include <span>

#include "base/error.h"
#include "graph/text.h"
#include "lower/value.h"
#include "runtime/views.h"
#include "targets/cpu/argument_block.h"

namespace ggml_openvino::cpu {
namespace {

using graph::TensorId;
using runtime::IoBinding;
using runtime::memory_of;
using Port = IoBinding::Port;

/// Adds a port for each root that is not a reference.
void add_ports(std::vector<Port>& ports, const graph::Graph& graph, const std::vector<TensorId>& roots,
               const std::vector<PortForm>& forms) {
    if (roots.size() != forms.size()) {
        throw Error("its ports do not match: its manifest lists {} where the graph has {}", forms.size(),
                    roots.size());
    }
    for (std::size_t i = 0; i < roots.size(); ++i) {
        if (forms[i] == PortForm::dense) {
            ports.push_back({lower::value_type(graph[roots[i]]), 4});
        } else if (forms[i] == PortForm::bytes) {
            ports.push_back({ov::element::u8, 1});
        }
    }
}

class CpuBinding : public IoBinding {
public:
    CpuBinding(const graph::Graph& graph, const CpuPorts& ports)
        : given_(graph.given()),
          returned_(graph.returned()),
          forms_(ports.given),
          words_(ArgumentBlock::words_for(graph)),
          bytes_(words_ * sizeof(std::int32_t)),
          arguments_(bytes_, graph, state_),
          inputs_{{ov::element::i32, 1, words_}, {ov::element::f32, 1}} {
        add_ports(inputs_, graph, given_, ports.given);
        add_ports(outputs_, graph, returned_, ports.returned);
        outputs_.push_back({ov::element::i32, 1});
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
                request.set_input_tensor(index, runtime::wrap(port.type, shape, memory.data));
                bound_[index] = memory;
            }
            ++index;
        };
        state_.arena.clear();
        state_.cancelled = false;
        std::ranges::copy(capture.geometry.layouts, arguments_.geometry().begin());
        bind_next({bytes_.data(), {static_cast<std::int64_t>(words_)}});
        bind_next({capture.runtime_scalars.data(), {std::ssize(capture.runtime_scalars)}});
        for (std::size_t i = 0; i < given_.size(); ++i) {
            const std::span<std::byte> memory = memory_of(given_[i], capture);
            if (forms_[i] == PortForm::reference) {
                arguments_.set_buffer(i, memory);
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

    void cancel() override { state_.cancelled = true; }

private:
    struct Memory {
        const void* data = nullptr;
        std::array<std::int64_t, 4> ne{-1};

        bool operator==(const Memory&) const = default;
    };

    std::vector<TensorId> given_;
    std::vector<TensorId> returned_;
    std::vector<PortForm> forms_;  ///< Of the given roots.
    RunState state_;
    std::size_t words_;
    std::vector<std::byte> bytes_;  ///< Of the argument block.
    ArgumentBlock arguments_;
    std::vector<Port> inputs_;
    std::vector<Port> outputs_;
    std::vector<Memory> bound_;  ///< By input. From one token to the next, few of them change.
};

}  // namespace

std::unique_ptr<runtime::IoBinding> make_binding(const graph::Graph& graph, const CpuPorts& ports) {
    return std::make_unique<CpuBinding>(graph, ports);
}

}  // namespace ggml_openvino::cpu
