#pragma once

#include <unistd.h>

#include <utility>

namespace ggml_openvino::store {

/// Owns a file descriptor, or none if it is negative.
class Descriptor {
public:
    explicit Descriptor(int number = -1) : number_(number) {}
    Descriptor(Descriptor&& other) noexcept : number_(std::exchange(other.number_, -1)) {}

    Descriptor& operator=(Descriptor&& other) noexcept {
        std::swap(number_, other.number_);
        return *this;
    }

    ~Descriptor() {
        if (number_ >= 0) {
            ::close(number_);
        }
    }

    explicit operator bool() const { return number_ >= 0; }
    int operator*() const { return number_; }

    /// For when another owner has taken over.
    void release() { number_ = -1; }

private:
    int number_;
};

}  // namespace ggml_openvino::store
