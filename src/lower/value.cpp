// Each helper is one of OpenVINO's ops. Keeping them here spares the rules those ops' headers.

#include "lower/value.h"

#include <openvino/op/add.hpp>
#include <openvino/op/concat.hpp>
#include <openvino/op/constant.hpp>
#include <openvino/op/convert.hpp>
#include <openvino/op/divide.hpp>
#include <openvino/op/gather.hpp>
#include <openvino/op/maximum.hpp>
#include <openvino/op/minimum.hpp>
#include <openvino/op/multiply.hpp>
#include <openvino/op/reshape.hpp>
#include <openvino/op/slice.hpp>
#include <openvino/op/split.hpp>
#include <openvino/op/subtract.hpp>
#include <openvino/op/transpose.hpp>

namespace ggml_openvino::lower {

using namespace ov::op;

ov::element::Type element_type(formats::Format format) {
    switch (format) {
        case formats::Format::f16:
            return ov::element::f16;
        case formats::Format::f8_e4m3:
            return ov::element::f8e4m3;
        case formats::Format::i32:
            return ov::element::i32;
        default:
            return ov::element::f32;
    }
}

formats::Format value_format(const graph::Tensor& tensor) {
    return tensor.type.name == "i32" ? formats::Format::i32 : formats::Format::f32;
}

ov::element::Type value_type(const graph::Tensor& tensor) {
    return element_type(value_format(tensor));
}

Value scalar(float number) {
    return make<v0::Constant>(ov::element::f32, ov::Shape{}, &number);
}

Value floats(const std::vector<float>& numbers) {
    return make<v0::Constant>(ov::element::f32, ov::Shape{numbers.size()}, numbers.data());
}

Value integer(std::int32_t number) {
    return make<v0::Constant>(ov::element::i32, ov::Shape{}, &number);
}

Value integers(const std::vector<std::int32_t>& numbers) {
    return make<v0::Constant>(ov::element::i32, ov::Shape{numbers.size()}, numbers.data());
}

Value operator+(const Value& a, const Value& b) {
    return make<v1::Add>(a, b);
}

Value operator-(const Value& a, const Value& b) {
    return make<v1::Subtract>(a, b);
}

Value operator*(const Value& a, const Value& b) {
    return make<v1::Multiply>(a, b);
}

Value operator/(const Value& a, const Value& b) {
    return make<v1::Divide>(a, b);
}

Value maximum(const Value& a, const Value& b) {
    return make<v1::Maximum>(a, b);
}

Value minimum(const Value& a, const Value& b) {
    return make<v1::Minimum>(a, b);
}

Value to_f32(const Value& x) {
    return make<v0::Convert>(x, ov::element::f32);
}

Value converted(const Value& x, const ov::element::Type& type) {
    return x.get_element_type() == type ? x : make<v0::Convert>(x, type);
}

Value reshape(const Value& x, const Value& shape) {
    return make<v1::Reshape>(x, shape, /*special_zero=*/false);
}

Value transpose(const Value& x, const std::vector<std::int32_t>& order) {
    return make<v1::Transpose>(x, integers(order));
}

Value gather(const Value& x, const Value& indices, int axis) {
    return make<v8::Gather>(x, indices, integer(axis));
}

Value concat(const std::vector<Value>& parts, int axis) {
    return make<v0::Concat>(parts, axis);
}

std::vector<Value> split(const Value& x, int axis, std::size_t parts) {
    return std::make_shared<v1::Split>(x, integer(axis), parts)->outputs();
}

Value slice(const Value& x, int axis, const Value& begin, const Value& end) {
    return make<v8::Slice>(x, begin, end, integers({1}), integers({axis}));
}

}  // namespace ggml_openvino::lower
