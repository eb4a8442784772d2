// statistics = hits:u64 misses:u64 saved_ms:u64 digest      ; the digest is of the three numbers

#include "store/statistics.h"

#include <chrono>
#include <span>
#include <thread>

#include "store/folder.h"

namespace ggml_openvino::store {
namespace {

struct StatisticsRecord {
    Statistics numbers;
    Digest digest;
};

Digest digest_of(const Statistics& numbers) {
    return Digest::of(std::as_bytes(std::span(&numbers, 1)));
}

Statistics read_from(const os::File& file) {
    StatisticsRecord record{};
    const bool is_whole = file && file.read(std::as_writable_bytes(std::span(&record, 1))) == sizeof record;
    return is_whole && record.digest == digest_of(record.numbers) ? record.numbers : Statistics();
}

}  // namespace

Statistics read_statistics(const Folder& folder) {
    return read_from(folder.open_statistics_file(/*to_write=*/false));
}

void add_statistics(const Folder& folder, const Statistics& more) {
    const os::File file = folder.open_statistics_file(/*to_write=*/true);
    if (!file) {
        return;
    }
    // A holder that has been stopped may cost a count, but must not hold up a model.
    for (int tries_left = 500; file.try_lock_byte(0) == os::LockResult::busy; --tries_left) {
        if (tries_left == 0) {
            return;
        }
        std::this_thread::sleep_for(std::chrono::milliseconds(1));
    }
    const Statistics old = read_from(file);
    const Statistics sum{old.hits + more.hits, old.misses + more.misses, old.saved_ms + more.saved_ms};
    const StatisticsRecord record{sum, digest_of(sum)};
    file.write(0, std::as_bytes(std::span(&record, 1)));
    file.unlock_bytes();
}

}  // namespace ggml_openvino::store
