#pragma once

// The model cache on disk. It stores bytes under keys, and knows nothing of graphs or of OpenVINO.

#include <atomic>
#include <chrono>
#include <cstddef>
#include <cstdint>
#include <filesystem>
#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "store/draft.h"
#include "store/entry.h"
#include "store/key.h"
#include "store/lock.h"
#include "store/statistics.h"

namespace ggml_openvino::store {

struct Lookup {
    std::vector<Entry> entries;  ///< The key's valid variants that are wanted, newest first.
    std::string miss;            ///< Why the key has none, or why one is not valid. Otherwise empty.
};

/// The disk cache, as the runtime uses it: find, lock, find again, compile into a draft, write.
///
/// No call throws: a failure is a miss, and the first one is also a warning. Calls may come from any thread.
/// Nothing stays open between them, so the folder may come and go.
class Store {
public:
    static constexpr std::size_t max_variants = 64;  ///< The static target has one for each bucket.

    Store(std::filesystem::path folder, std::uint64_t max_size);

    /// Changes nothing on disk.
    [[nodiscard]] Lookup find(
        const Key& key, const Wanted& wanted = [](auto /*manifest*/) { return true; }) const;

    /// Puts the entry last in line for eviction.
    void mark_used(const Entry& entry) const;

    /// Adds to the folder's statistics, if there is a folder.
    void count(const Statistics& more) const;

    /// Removes an entry that proved useless, unless it has been replaced since it was found.
    void discard(const Entry& entry) const;

    /// Waits for other threads and processes that hold this key. The result is empty if the folder allows no
    /// locks or patience runs out; go on regardless, since the lock only saves work.
    [[nodiscard]] Lock lock(const Key& key,
                            std::chrono::milliseconds patience = std::chrono::minutes(2)) const;

    /// A place for the blob of these contents, which is yet to be made. Null if there is none.
    [[nodiscard]] std::unique_ptr<Draft> begin(const Key& key, const Contents& contents) const;

    /// Adds a variant, or replaces the one with the same manifest, and evicts others to stay within the
    /// limits. Any `draft` holds the blob already. Returns its path, or nothing if it could not be written.
    [[nodiscard]] std::optional<std::filesystem::path> write(const Key& key, const Contents& contents,
                                                             std::unique_ptr<Draft> draft = {}) const;

private:
    void report(std::string_view problem) const;

    std::filesystem::path folder_;
    std::uint64_t max_size_;
    mutable std::atomic<bool> warned_ = false;
    mutable std::atomic<bool> has_waited_ = false;
};

}  // namespace ggml_openvino::store
