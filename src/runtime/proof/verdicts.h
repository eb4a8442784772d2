#pragma once

// Which examples have been seen to come out right, on one host or on one device. They are one entry of the
// model cache, so each example is paid for once.

#include <map>
#include <optional>
#include <string>

#include "base/digest.h"
#include "base/settings.h"
#include "store/store.h"

namespace ggml_openvino::runtime {

class Verdicts {
public:
    /// `key` has all that a verdict depends on besides its example.
    Verdicts(store::Key key, std::string description, const Settings& settings);

    [[nodiscard]] std::optional<bool> find(const Digest& example) const;
    void record(const Digest& example, bool agrees);

private:
    /// Adds those on disk, which another process may have written meanwhile.
    void load();

    std::optional<store::Store> store_;
    bool may_write_;
    store::Key key_;
    std::string description_;
    std::map<Digest, bool> known_;
};

}  // namespace ggml_openvino::runtime
