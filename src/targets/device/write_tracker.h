#pragma once

// The write tracker lets the device target remember things about ggml's memory, and never for longer than
// they are true.

#include <cstddef>
#include <cstdint>
#include <functional>
#include <map>
#include <memory>
#include <mutex>
#include <span>
#include <utility>
#include <vector>

#include "base/digest.h"

namespace ggml_openvino::device {

struct BankedMatrix;
class Mirror;

using ByteRange = std::span<const std::byte>;

/// Knows a device's buffers and hears of the writes to them, so that what is made from their bytes is made
/// once: the digests of weights, and the device's copies of weights and state. Of other memory it remembers
/// nothing. Any thread may call.
class WriteTracker {
public:
    void open(ByteRange buffer);
    void close(ByteRange buffer);

    /// These bytes have been written.
    void changed(ByteRange bytes);

    /// The same for many pieces of one root.
    void changed(ByteRange root, std::span<const ByteRange> pieces);

    /// Writes to these bytes will not be reported until further notice, and nothing will be asked about them.
    void forget(ByteRange bytes);

    Digest digest(ByteRange root);

    /// Rises whenever a digest that was given may no longer be right.
    [[nodiscard]] std::uint64_t epoch() const;

    using Mirrors = std::vector<std::shared_ptr<Mirror>>;

    /// Lets `use` work on the root's mirrors. Does nothing if writes to the root cannot be followed.
    void with_mirrors(ByteRange root, const std::function<void(Mirrors&)>& use);

    using Matrices = std::vector<std::shared_ptr<const BankedMatrix>>;

    /// The same for its matrices. If writes cannot be followed, `use` gets a list that is then dropped.
    void with_matrices(ByteRange root, const std::function<void(Matrices&)>& use);

private:
    struct Region {
        bool hashed = false;
        Digest digest;
        Mirrors mirrors;
        Matrices matrices;
    };

    /// Null unless the root lies in a buffer of ours.
    Region* region_of(ByteRange root);
    void forget_regions(ByteRange bytes);

    /// Calls `visit` for each region that overlaps the bytes.
    void for_regions(ByteRange bytes, const std::function<void(Region&)>& visit);

    mutable std::mutex mutex_;
    std::multimap<const std::byte*, std::size_t> buffers_;
    std::map<std::pair<const std::byte*, std::size_t>, Region> regions_;
    std::size_t largest_ = 0;  ///< Of the regions.
    std::uint64_t epoch_ = 0;
};

}  // namespace ggml_openvino::device
