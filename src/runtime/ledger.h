#pragma once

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

namespace ggml_openvino::runtime {

class Mirror;

using Region = std::span<const std::byte>;

/// Knows a device's buffers and hears of the writes to them, so that what is made from their bytes is made
/// once: the digests of weights, and the device's copies of state. Of other memory it remembers nothing.
/// Any thread may call.
class Ledger {
public:
    void open(Region buffer);
    void close(Region buffer);

    /// The size of all open buffers.
    [[nodiscard]] std::size_t booked() const;

    /// These bytes have been written.
    void changed(Region bytes);

    /// The same for many pieces of one root.
    void changed(Region root, std::span<const Region> pieces);

    /// Others may write to this root at any time, as ggml's CPU backend does for an op that we refuse.
    void expose(Region root);

    Digest digest(Region root);

    /// Rises whenever a digest that was given may no longer be right.
    [[nodiscard]] std::uint64_t epoch() const;

    using Mirrors = std::vector<std::shared_ptr<Mirror>>;

    /// Lets `use` work on the root's mirrors. Does nothing if writes to the root cannot be followed.
    void with_mirrors(Region root, const std::function<void(Mirrors&)>& use);

private:
    struct Account {
        bool exposed = false;
        bool hashed = false;
        Digest digest;
        Mirrors mirrors;
    };

    /// Null unless the root lies in a buffer of ours and is not exposed.
    Account* account(Region root);
    void forget(Account& account);

    /// Calls `visit` for each account that overlaps the bytes.
    void for_accounts(Region bytes, const std::function<void(Account&)>& visit);

    mutable std::mutex mutex_;
    std::multimap<const std::byte*, std::size_t> buffers_;
    std::map<std::pair<const std::byte*, std::size_t>, Account> accounts_;
    std::size_t largest_ = 0;  ///< Of the accounts.
    std::uint64_t epoch_ = 0;
};

}  // namespace ggml_openvino::runtime
