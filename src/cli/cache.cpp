// Lists, verifies and prunes the entries of the cache's folder. docs/cache.md gives the output of each
// command.

#include "cli/cache.h"

#include <algorithm>
#include <array>
#include <ctime>
#include <memory>

#include "base/error.h"
#include "base/settings.h"
#include "base/size.h"
#include "base/text.h"
#include "base/typed_path.h"
#include "cli/report.h"
#include "cli/survey.h"
#include "store/statistics.h"

namespace ggml_openvino::cli {
namespace {

using store::EntryFile;
using store::Fault;

struct CacheOptions {
    std::string dir;
    std::string max_size;
    bool json = false;
};

/// A cache whose folder is missing is an empty one.
struct Cache {
    std::filesystem::path path;
    std::optional<store::Folder> folder;
    std::uint64_t max_size = 0;

    [[nodiscard]] std::vector<Finding> survey(Depth depth) const {
        return folder ? cli::survey(*folder, depth) : std::vector<Finding>();
    }
};

Cache open_cache(const CacheOptions& options) {
    const std::optional<std::filesystem::path> path =
        options.dir.empty() ? settings().cache_dir
                            : parse_path(unquoted(options.dir), os::process_environment());
    if (!path) {
        throw Error(
            "the model cache is off; name a folder with --dir or GGML_OPENVINO_COMPILED_MODEL_CACHE_DIR");
    }
    return {*path, store::Folder::open(*path),
            options.max_size.empty() ? settings().cache_max_size : parse_size(options.max_size)};
}

std::string formatted(std::chrono::system_clock::time_point time, decltype(::gmtime_r) zone,
                      const char* format) {
    const std::time_t seconds = std::chrono::system_clock::to_time_t(time);
    std::tm fields = {};
    zone(&seconds, &fields);
    std::array<char, 32> text = {};
    return {text.data(), std::strftime(text.data(), text.size(), format, &fields)};
}

std::string entries(std::size_t count) {
    return fmt::format("{} {}", count, count == 1 ? "entry" : "entries");
}

double compile_seconds(const store::Head& head) {
    return std::chrono::duration<double>(head.compile_time).count();
}

std::string purpose(const store::Head& head) {
    return printable(head.model.empty() ? head.description : head.model + ": " + head.description);
}

Json describe(const Cache& cache, const Finding& finding) {
    const auto& [file, head, fault, problem] = finding;
    Json key = head ? Json::object() : Json();
    for (const auto& [name, value] : head ? head->key.parts : std::vector<store::Part>()) {
        key[name] = value;
    }
    return {{"path", (cache.path / file.name).string()},
            {"status", finding.status()},
            {"problem", fault ? Json(problem) : Json()},
            {"size_bytes", file.size},
            {"written", formatted(file.written, ::gmtime_r, "%FT%TZ")},
            {"last_used", formatted(file.used, ::gmtime_r, "%FT%TZ")},
            {"description", head ? Json(head->description) : Json()},
            {"model", head && !head->model.empty() ? Json(head->model) : Json()},
            {"compile_seconds", head ? Json(compile_seconds(*head)) : Json()},
            {"key", key}};
}

Report list(const Cache& cache) {
    const auto row = [](const auto&... cells) {
        return fmt::format("{:<12}  {:>10}  {:<16}  {:>8}  {}\n", cells...);
    };
    Json listed = Json::array();
    std::string text = row("ENTRY", "SIZE", "LAST USED", "SAVES", "FOR");
    for (const Finding& finding : cache.survey(Depth::head)) {
        const auto& [file, head, fault, problem] = finding;
        listed.push_back(describe(cache, finding));
        text +=
            row(file.name.substr(0, 12), format_size(file.size), formatted(file.used, ::localtime_r, "%F %R"),
                head ? fmt::format("{:.1f} s", compile_seconds(*head)) : "-",
                head ? purpose(*head) : fmt::format("({})", problem));
    }
    return {{{"entries", listed}},
            listed.empty() ? fmt::format("No entries in {}\n", cache.path.string()) : text};
}

Report stats(const Cache& cache) {
    const std::vector<Finding> findings = cache.survey(Depth::head);
    std::uint64_t size = 0;
    std::size_t unusable = 0;
    double seconds = 0;
    for (const auto& [file, head, fault, problem] : findings) {
        size += file.size;
        unusable += fault ? 1 : 0;
        seconds += head ? compile_seconds(*head) : 0;
    }
    const store::Statistics use = cache.folder ? store::read_statistics(*cache.folder) : store::Statistics();
    const double saved = static_cast<double>(use.saved_ms) / 1000;
    const auto share = [lookups = use.hits + use.misses](std::uint64_t count) {
        return lookups == 0 ? "0"
                            : fmt::format("{} of {} ({:.0f}%)", count, lookups,
                                          100 * static_cast<double>(count) / static_cast<double>(lookups));
    };
    return {{{"entry_count", findings.size()},
             {"unusable_count", unusable},
             {"size_bytes", size},
             {"max_size_bytes", cache.max_size},
             {"compile_seconds", seconds},
             {"hits", use.hits},
             {"misses", use.misses},
             {"saved_seconds", saved}},
            fmt::format("Folder:        {}\n"
                        "Entries:       {}{}\n"
                        "Size:          {} of {}\n"
                        "Compile time:  {:.1f} s\n"
                        "Hits:          {}\n"
                        "Misses:        {}\n"
                        "Time saved:    {:.1f} s\n",
                        cache.path.string(), findings.size(),
                        unusable > 0 ? fmt::format(" ({} unusable)", unusable) : "", format_size(size),
                        format_size(cache.max_size), seconds, share(use.hits), share(use.misses), saved)};
}

Report verify(const Cache& cache) {
    const std::vector<Finding> findings = cache.survey(Depth::whole);
    Json bad = Json::array();
    std::string text;
    for (const Finding& finding : findings) {
        // An entry of another format has an intact head, and another release may be using it.
        if (finding.fault && finding.fault != Fault::other_format) {
            bad.push_back(describe(cache, finding));
            text += fmt::format("{} {}\n", (cache.path / finding.file.name).string(), finding.problem);
        }
    }
    text += fmt::format(
        "Checked {}: {}\n", entries(findings.size()),
        bad.empty() ? "none is bad" : fmt::format("{} bad; run 'ggml-openvino cache prune'", bad.size()));
    return {{{"entry_count", findings.size()}, {"bad_entries", bad}}, text, bad.empty()};
}

/// Removes the entries, and with them what dead writers have left.
Report remove(const Cache& cache, std::vector<EntryFile> doomed) {
    const std::size_t entry_count = doomed.size();
    std::uint64_t freed = 0;
    if (cache.folder) {
        std::ranges::move(cache.folder->leftovers(), std::back_inserter(doomed));
        for (const EntryFile& file : doomed) {
            cache.folder->remove(file.name);
            freed += file.size;
        }
    }
    return {{{"removed_count", entry_count}, {"freed_bytes", freed}},
            fmt::format("Removed {} and freed {}\n", entries(entry_count), format_size(freed))};
}

Report prune(const Cache& cache) {
    std::vector<EntryFile> doomed;
    std::vector<EntryFile> usable;
    for (const Finding& finding : cache.survey(Depth::whole)) {
        // An entry that merely cannot be read, as for a lack of memory, may well be whole.
        const bool is_bad = finding.fault && finding.fault != Fault::unreadable;
        (is_bad ? doomed : usable).push_back(finding.file);
    }
    std::ranges::copy(store::excess(usable, cache.max_size), std::back_inserter(doomed));
    return remove(cache, std::move(doomed));
}

Report clear(const Cache& cache) {
    if (!cache.folder) {
        return remove(cache, {});
    }
    cache.folder->remove_lock_file();
    cache.folder->remove_statistics_file();
    return remove(cache, cache.folder->entries());
}

void run(Report (*command)(const Cache&), const CacheOptions& options) {
    const Cache cache = open_cache(options);
    const Report report = command(cache);
    Json json = {{"folder", cache.path.string()}};
    json.update(report.json);
    deliver({json, report.text, report.passed}, options.json);
}

}  // namespace

void add_cache_commands(CLI::App& app) {
    const auto options = std::make_shared<CacheOptions>();
    const auto add_options = [&](CLI::App* command) {
        command
            ->add_option("--dir", options->dir,
                         "The cache's folder, in place of the one that the settings give")
            ->type_name("FOLDER")
            ->check([](const std::string& dir) { return dir.empty() ? "the folder's name is empty" : ""; });
        command->add_flag("--json", options->json, "Print one JSON object");
        return command;
    };
    CLI::App* cache = add_options(app.add_subcommand("cache", "Inspect and tidy the compiled-model cache"));
    cache->footer("Exit status: 0 on success, 1 if verify finds a bad entry, 2 on any error.");
    const auto add = [&](const char* name, Report (*command)(const Cache&), const char* description) {
        return add_options(cache->add_subcommand(name, description))->callback([=] {
            run(command, *options);
        });
    };
    add("list", list, "Show what each entry is for, its size, last use and saved time");
    add("stats", stats, "Show the folder, its totals, hits, misses and the time saved");
    add("verify", verify, "Check every byte of every entry");
    add("prune", prune, "Remove unusable entries, then the least recently used over the cap")
        ->add_option("--max-size", options->max_size, "The cap, such as 500M, in place of the setting")
        ->type_name("SIZE");
    add("clear", clear, "Remove every entry, and the statistics");
}

}  // namespace ggml_openvino::cli
