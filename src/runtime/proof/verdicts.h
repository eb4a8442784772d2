#pragma once

// Which examples one host's CPU backend has been seen to agree with. They are one entry of the model cache,
// under the hash of that host's libraries, so a host pays for each proof once.

#include <map>
#include <optional>
#include <string>

#include "base/digest.h"
#include "base/settings.h"
#include "host/host.h"
#include "store/store.h"

namespace ggml_openvino::runtime {

class Verdicts {
public:
    Verdicts(const host::Host& host, const Settings& settings);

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
