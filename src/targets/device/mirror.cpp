// What is stale is kept as a box for each sequence, and each box is sent in one copy.

#include "targets/device/mirror.h"

#include <openvino/runtime/remote_tensor.hpp>

#include <algorithm>
#include <tuple>

#include "lower/value.h"
#include "runtime/counters.h"
#include "targets/device/staging.h"

namespace ggml_openvino::device {

using graph::Index;

bool Mirror::Subject::operator==(const Subject& other) const {
    const auto fields = [](const Subject& s) {
        return std::tie(s.source.data, s.source.format, s.source.ne, s.source.nb, s.sizes, s.carrier);
    };
    return fields(*this) == fields(other);
}

Mirror::Mirror(const runtime::Device& device, const Subject& subject, const std::byte* root,
               const graph::StridedLayout& strided)
    : subject_(subject),
      root_(root),
      strided_(strided),
      copy_(device.allocate(lower::element_type(subject.carrier), shape_of(subject.sizes))) {}

void Mirror::changed(ByteRange bytes) {
    const formats::FormatInfo& format = formats::info(subject_.source.format);
    const std::int64_t begin =
        std::max<std::int64_t>(bytes.data() - root_, 0) / format.block_bytes * format.block_elements;
    const std::int64_t end = (bytes.data() + bytes.size() - root_ + format.block_bytes - 1) /
                             format.block_bytes * format.block_elements;
    if (all_stale_ || bytes.empty() || end <= strided_.start) {
        return;
    }
    if (!strided_.nested()) {
        all_stale_ = true;
        return;
    }
    Box box{strided_.at_or_before(begin), strided_.at_or_before(end - 1)};
    if (strided_.address(box.last) < begin) {
        return;  // All of it lies in a gap.
    }
    // Between two addresses, every axis inside the outermost that differs goes full circle.
    bool circles = false;
    for (std::size_t axis = 4; axis-- > 0;) {
        const bool differs = box.first[axis] != box.last[axis];
        if (circles || (axis == 0 && format.block_elements > 1)) {
            box.first[axis] = 0;
            box.last[axis] = strided_.sizes[axis] - 1;
        }
        circles = circles || differs;
    }
    for (std::int64_t outermost = box.first[3]; outermost <= box.last[3]; ++outermost) {
        Box& stale = stale_.try_emplace(outermost, box).first->second;
        for (std::size_t axis = 0; axis < 3; ++axis) {
            stale.first[axis] = std::min(stale.first[axis], box.first[axis]);
            stale.last[axis] = std::max(stale.last[axis], box.last[axis]);
        }
        stale.first[3] = stale.last[3] = outermost;
    }
}

void Mirror::send(const Box& box) {
    const kernels::View from = part(subject_.source, box.first, box.last);
    runtime::counters().bytes_staged +=
        from.rows() * from.ne[0] * formats::info(subject_.carrier).block_bytes;
    if (!copy_.is<ov::RemoteTensor>()) {
        copy(from, part(view_of_tensor(copy_, subject_.source.ne), box.first, box.last));
        return;
    }
    const ov::Tensor staged(copy_.get_element_type(), shape_of(from.ne));
    copy(from, view_of_tensor(staged, from.ne));
    Index end = box.last;
    std::ranges::for_each(end, [](std::int64_t& index) { ++index; });
    ov::RemoteTensor(copy_.as<ov::RemoteTensor>(), shape_of(box.first), shape_of(end)).copy_from(staged);
}

const ov::Tensor& Mirror::refreshed() {
    if (all_stale_) {
        ov::Tensor staged =
            copy_.is<ov::RemoteTensor>() ? ov::Tensor(copy_.get_element_type(), copy_.get_shape()) : copy_;
        stage(subject_.source, staged);
        if (copy_.is<ov::RemoteTensor>()) {
            ov::RemoteTensor remote = copy_.as<ov::RemoteTensor>();
            remote.copy_from(staged);
        }
    } else {
        for (const auto& [outermost, box] : stale_) {
            send(box);
        }
    }
    all_stale_ = false;
    stale_.clear();
    return copy_;
}

}  // namespace ggml_openvino::device
