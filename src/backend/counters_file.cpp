// The text goes over the old one in a single write, and never gets shorter, so a reader finds whole JSON.
// Renaming a new file into place would fail on one that is mounted into a container.

#include "backend/counters_file.h"

#include <algorithm>
#include <cerrno>
#include <fstream>
#include <mutex>
#include <optional>
#include <span>
#include <string>
#include <system_error>
#include <utility>

#include "base/log.h"
#include "base/status_line.h"
#include "os/file.h"
#include "os/process.h"
#include "runtime/counters.h"

namespace ggml_openvino::backend {
namespace {

namespace fs = std::filesystem;

class CountersFile {
public:
    void claim(const fs::path& wanted) {
        const std::scoped_lock lock(mutex_);
        claim_for_this_process(wanted);
    }

    void write(const Settings& settings, bool at_the_end) {
        const std::scoped_lock lock(mutex_);
        claim_for_this_process(*settings.stats);
        if (!std::exchange(has_begun_, true) && path_ != *settings.stats) {
            show_status(settings,
                        fmt::format("another process has GGML_OPENVINO_STATS, so this one writes {}",
                                    path_.string()));
        }
        try {
            if (!is_stream_) {
                overwrite(runtime::counters().json());
            } else if (at_the_end && !(std::ofstream(path_) << runtime::counters().json() << std::flush)) {
                throw std::system_error(errno, std::generic_category());
            }
        } catch (const std::system_error& error) {
            if (!std::exchange(has_failed_, true)) {
                log::error("cannot write the counters to {}: {}; check GGML_OPENVINO_STATS", path_.string(),
                           error.code().message());
            }
        }
    }

private:
    /// A forked child is a further process, unless its parent has gone.
    void claim_for_this_process(const fs::path& wanted) {
        if (std::exchange(owner_, os::process_id()) == os::process_id()) {
            return;
        }
        claim_.reset();
        file_ = os::File();
        has_begun_ = false;
        path_ = wanted;
        std::error_code ignored;
        is_stream_ = fs::exists(path_, ignored) && !fs::is_regular_file(path_, ignored);
        // Processes in different containers may have the same id.
        for (os::ProcessId number = owner_; !is_stream_ && !(claim_ = os::File::claim(path_)); ++number) {
            path_ =
                fs::path(wanted).replace_extension(fmt::format(".{}{}", number, wanted.extension().string()));
        }
    }

    void overwrite(std::string text) {
        if (std::error_code ignored; !file_ || !fs::exists(path_, ignored)) {
            file_ = os::File::rewrite(path_);
        }
        size_ = std::max(size_, text.size());
        text.insert(text.size() - 1, size_ - text.size(), ' ');
        file_.write(0, std::as_bytes(std::span(text)));
    }

    std::mutex mutex_;
    os::ProcessId owner_ = 0;
    fs::path path_;
    std::optional<os::File> claim_;
    os::File file_;
    std::size_t size_ = 0;
    bool is_stream_ = false;
    bool has_begun_ = false;
    bool has_failed_ = false;
};

/// Never destroyed, since hosts free backends in their own static destructors.
CountersFile& counters_file() {
    static auto* const file = new CountersFile;
    return *file;
}

}  // namespace

void claim_counters_file(const Settings& settings) {
    if (settings.stats) {
        counters_file().claim(*settings.stats);
    }
}

void write_counters_file(const Settings& settings, bool at_the_end) {
    if (settings.stats) {
        counters_file().write(settings, at_the_end);
    }
}

}  // namespace ggml_openvino::backend
