// All that need an exponential, but for the softplus, are one vector routine with other coefficients.

#include "kernels/rows/activation.h"

#include <algorithm>
#include <cmath>

#include "kernels/rows/map_rows.h"
#include "kernels/simd/routines.h"

namespace ggml_openvino::kernels {
namespace {

Logistic coefficients_of(Activation activation) {
    // (1 + tanh(z)) / 2 is the sigmoid of 2z.
    constexpr float gelu_slope = 2 * 0.7978845608F;
    switch (activation) {
        case Activation::sigmoid:
            return {1, 0, false};
        case Activation::gelu:
            return {gelu_slope, gelu_slope * 0.044715F, true};
        case Activation::gelu_quick:
            return {1.702F, 0, true};
        default:
            return {1, 0, true};
    }
}

void plain_logistic(const Logistic& function, const float* x, const float* factors, float* result,
                    std::int64_t count) {
    for (std::int64_t i = 0; i < count; ++i) {
        const float argument = x[i] * (function.slope + function.cubic * x[i] * x[i]);
        const float y = (function.times_x ? x[i] : 1) / (1 + std::exp(-argument));
        result[i] = factors != nullptr ? y * factors[i] : y;
    }
}

auto logistic_for(const Machine& machine) {
    return machine.isa == Isa::reference ? plain_logistic : routines(machine.isa)->logistic;
}

}  // namespace

void activate(const Machine& machine, Activation activation, const View& x, const View& result) {
    const auto body = [&, function = coefficients_of(activation)](const RowIndex&, float* y,
                                                                  const float* row) {
        logistic_for(machine)(function, row, nullptr, y, result.ne[0]);
    };
    map_rows(machine, result, body, x);
}

void relu(const Machine& machine, const View& x, const View& result) {
    map_elements(machine, x, result, [](float value) { return value > 0 ? value : 0; });
}

void hyperbolic_tangent(const Machine& machine, const View& x, const View& result) {
    const std::int64_t size = result.ne[0];
    const auto body = [&](const RowIndex&, float* y, const float* row) {
        const Scratch sigmoids(size * std::int64_t{sizeof(float)});
        logistic_for(machine)({2, 0, false}, row, nullptr, sigmoids.floats(), size);
        std::transform(row, row + size, sigmoids.floats(), y, [](float value, float sigmoid) {
            // Near 0 the difference would lose its digits, and Taylor's series has them all.
            const float squared = value * value;
            const float series = 1 + squared * (-1.0F / 3 + squared * (2.0F / 15 - squared * (17.0F / 315)));
            return squared < 0.04F ? value * series : 2 * sigmoid - 1;
        });
    };
    map_rows(machine, result, body, x);
}

void softplus(const Machine& machine, const View& x, const View& result) {
    map_elements(machine, x, result,
                 [](float value) { return value > 20 ? value : std::log1p(std::exp(value)); });
}

void glu(const Machine& machine, Activation activation, const View& gate, const View& linear,
         const View& result) {
    const Logistic function = coefficients_of(activation);
    const auto body = [&](const RowIndex&, float* y, const float* g, const float* x) {
        logistic_for(machine)(function, g, x, y, result.ne[0]);
    };
    map_rows(machine, result, body, gate, linear);
}

void swiglu_oai(const Machine& machine, const View& gate, const View& linear, float slope, float limit,
                const View& result) {
    const std::int64_t size = result.ne[0];
    const auto body = [&](const RowIndex&, float* y, const float* g, const float* x) {
        const Scratch factors(size * std::int64_t{sizeof(float)});
        std::transform(x, x + size, factors.floats(),
                       [=](float value) { return std::min(std::max(value, -limit), limit) + 1; });
        std::transform(g, g + size, y, [=](float value) { return std::min(value, limit); });
        logistic_for(machine)({slope, 0, true}, y, factors.floats(), y, size);
    };
    map_rows(machine, result, body, gate, linear);
}

}  // namespace ggml_openvino::kernels
