// The entry is written again after each proof, with what other processes have added meanwhile.

#include "runtime/proof/verdicts.h"

#include <cstdint>
#include <cstring>
#include <span>
#include <utility>
#include <vector>

namespace ggml_openvino::runtime {
namespace {

/// The entry's blob is a list of these, and its manifest is empty.
struct Record {
    Digest example;
    std::uint64_t agrees = 0;
};

}  // namespace

Verdicts::Verdicts(store::Key key, std::string description, const Settings& settings)
    : may_write_(!settings.cache_only), key_(std::move(key)), description_(std::move(description)) {
    if (settings.cache_dir) {
        store_.emplace(*settings.cache_dir, settings.cache_max_size);
    }
    load();
}

std::optional<bool> Verdicts::find(const Digest& example) const {
    const auto found = known_.find(example);
    return found != known_.end() ? std::optional(found->second) : std::nullopt;
}

void Verdicts::record(const Digest& example, bool agrees) {
    known_[example] = agrees;
    if (!store_ || !may_write_) {
        return;
    }
    load();
    std::vector<Record> records;
    records.reserve(known_.size());
    for (const auto& [each, verdict] : known_) {
        records.push_back({each, verdict ? 1U : 0U});
    }
    std::ignore = store_->write(key_, {description_, {}, {}, std::as_bytes(std::span(records))});
}

void Verdicts::load() {
    if (!store_) {
        return;
    }
    for (const store::Entry& entry : store_->find(key_).entries) {
        for (std::size_t at = 0; at + sizeof(Record) <= entry.blob.size(); at += sizeof(Record)) {
            Record record;
            std::memcpy(&record, &entry.blob[at], sizeof record);
            known_.emplace(record.example, record.agrees != 0);
        }
        store_->mark_used(entry);
    }
}

}  // namespace ggml_openvino::runtime
