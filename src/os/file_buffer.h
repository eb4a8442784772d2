#pragma once

// Lets a C++ stream write into an open file, behind room that is kept for something else.

#include <algorithm>
#include <cstdint>
#include <ios>
#include <span>
#include <streambuf>

#include "os/file.h"

namespace ggml_openvino::os {

/// The stream's position 0 is the file's byte `origin`. Nothing is held back, and a failed write throws.
class FileBuffer : public std::streambuf {
public:
    FileBuffer(const File& file, std::uint64_t origin) : file_(file), origin_(origin) {}

private:
    std::streamsize xsputn(const char* text, std::streamsize count) override {
        file_.write(origin_ + static_cast<std::uint64_t>(position_),
                    std::as_bytes(std::span(text, static_cast<std::size_t>(count))));
        position_ += count;
        end_ = std::max(end_, position_);
        return count;
    }

    int_type overflow(int_type character) override {
        if (const char byte = traits_type::to_char_type(character); character != traits_type::eof()) {
            xsputn(&byte, 1);
        }
        return traits_type::not_eof(character);
    }

    pos_type seekoff(off_type offset, std::ios::seekdir from, std::ios::openmode mode) override {
        return seekpos(offset + (from == std::ios::beg ? 0 : from == std::ios::cur ? position_ : end_), mode);
    }

    pos_type seekpos(pos_type position, std::ios::openmode /*mode*/) override { return position_ = position; }

    const File& file_;
    std::uint64_t origin_;
    off_type position_ = 0;
    off_type end_ = 0;
};

}  // namespace ggml_openvino::os
