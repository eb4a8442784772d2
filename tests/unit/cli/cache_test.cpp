// The `cache` command, run on folders with good and bad entries.

#include "unit/store/fixture.h"

#include <nlohmann/json.hpp>

#include <cstdlib>

namespace ggml_openvino::store {
namespace {

using namespace testing;
using Json = nlohmann::json;

/// Runs the built command as a user would.
class CacheCommand : public StoreFixture {
protected:
    struct Outcome {
        int status;
        std::string out;
        std::string err;
    };

    [[nodiscard]] Outcome run(std::string_view arguments, std::string_view variables = "") const {
        const std::string line =
            fmt::format("cd '{}' && env -i GGML_OPENVINO_CACHE_DIR='{}' {} '{}' >out 2>err {}", root.string(),
                        folder.string(), variables, COMMAND_PATH, arguments);
        // NOLINTNEXTLINE(bugprone-command-processor): users run it from a shell too.
        const int status = std::system(line.c_str());
        return {WEXITSTATUS(status), read_file(root / "out"), read_file(root / "err")};
    }

    /// Without "folder", which every command has.
    [[nodiscard]] Json json(std::string_view command, int status = 0) const {
        const Outcome outcome = run(fmt::format("cache {} --json", command));
        EXPECT_THAT(outcome, FieldsAre(status, _, ""));
        Json parsed = Json::parse(outcome.out);
        EXPECT_EQ(parsed["folder"], folder.string());
        parsed.erase("folder");
        return parsed;
    }

    fs::path put_damaged(const std::string& graph) {
        fs::path path = put(graph);
        write_file(path, read_file(path).substr(0, small_entry_size - 1) + '!');
        return path;
    }

    fs::path put_other_format(const std::string& graph) {
        fs::path path = put(graph);
        write_file(path, with_format(read_file(path), entry_format + 1));
        return path;
    }
};

TEST_F(CacheCommand, HelpAndVersionWorkWhateverTheSettings) {
    const std::string_view bad = "GGML_OPENVINO_TARGET=fast";
    EXPECT_THAT(run("--help", bad), FieldsAre(0, HasSubstr("GGML_OPENVINO_CACHE_MAX_SIZE=20G"), ""));
    EXPECT_THAT(run("cache prune --help", bad), FieldsAre(0, HasSubstr("--max-size"), ""));
    EXPECT_THAT(run("--version", bad), FieldsAre(0, MatchesRegex("ggml-openvino [0-9.]+\n"), ""));
}

TEST_F(CacheCommand, AMistakeIsNamedAndChangesNothing) {
    const fs::path path = put("g");
    const auto fails_with = [](const char* text) { return FieldsAre(2, "", HasSubstr(text)); };
    EXPECT_THAT(run(""), fails_with("--version"));
    EXPECT_THAT(run("cache"), fails_with("verify"));
    EXPECT_THAT(run("cache claer"), fails_with("claer"));
    EXPECT_THAT(run("cache clear --dry-run"), fails_with("--dry-run"));
    EXPECT_THAT(run("cache list clear"), fails_with("clear"));
    EXPECT_THAT(run("cache clear --dir ''"), fails_with("--dir"));
    EXPECT_THAT(run("cache prune --max-size lots"), fails_with("'lots' is not a size"));
    EXPECT_THAT(run("cache prune", "GGML_OPENVINO_CACHE_MAX_SIZE=-1"), fails_with("CACHE_MAX_SIZE: '-1'"));
    EXPECT_THAT(run("cache clear", "GGML_OPENVINO_CACHE_DIR=off"), fails_with("the model cache is off"));
    EXPECT_THAT(run("cache list >&-"), fails_with("cannot write"));
    fs::permissions(folder, fs::perms::all);
    EXPECT_THAT(run("cache clear"), fails_with("is refused"));
    EXPECT_THAT(files(), ElementsAre(path));
}

TEST_F(CacheCommand, AMissingFolderIsAnEmptyCacheAndStaysMissing) {
    EXPECT_EQ(json("list")["entries"], Json::array());
    EXPECT_EQ(json("stats")["entry_count"], 0);
    EXPECT_EQ(json("verify")["bad_entries"], Json::array());
    EXPECT_EQ(json("prune")["removed_count"], 0);
    EXPECT_EQ(json("clear")["removed_count"], 0);
    EXPECT_THAT(run("cache list").out, StartsWith("No entries"));
    EXPECT_FALSE(fs::exists(folder));
}

TEST_F(CacheCommand, ListShowsEachEntryMostRecentFirst) {
    const fs::path path = put("g");
    const std::array<timespec, 2> used_and_written = {{{1'700'003'600, 0}, {1'700'000'000, 0}}};
    ASSERT_EQ(::utimensat(AT_FDCWD, path.c_str(), used_and_written.data(), 0), 0);
    put_other_format("h");

    EXPECT_THAT(run("cache list", "TZ=UTC").out, EndsWith("4.0 KiB  2023-11-14 23:13     1.5 s  a model\n"));
    const Json entries = json("list")["entries"];
    EXPECT_EQ(entries.at(0).at("status"), "other_format");
    EXPECT_EQ(entries.at(0).at("key"), nullptr);
    EXPECT_EQ(entries.at(1), Json({{"path", path.string()},
                                   {"status", "ok"},
                                   {"problem", nullptr},
                                   {"size_bytes", small_entry_size},
                                   {"written", "2023-11-14T22:13:20Z"},
                                   {"last_used", "2023-11-14T23:13:20Z"},
                                   {"description", "a model"},
                                   {"model", nullptr},
                                   {"compile_seconds", 1.5},
                                   {"key", {{"OpenVINO version", "2026.4.1"}, {"graph", "g"}}}}));
}

TEST_F(CacheCommand, StatsAddsUp) {
    put("g");
    put("h");
    put_other_format("i");
    EXPECT_EQ(json("stats"), Json({{"entry_count", 3},
                                   {"unusable_count", 1},
                                   {"size_bytes", 3 * small_entry_size},
                                   {"max_size_bytes", 20ULL << 30},
                                   {"compile_seconds", 3.0},
                                   {"hits", 0},
                                   {"misses", 0},
                                   {"saved_seconds", 0.0}}));
    EXPECT_THAT(run("cache --dir cache/models stats", "GGML_OPENVINO_CACHE_DIR=off").out,
                HasSubstr("12.0 KiB of 20.0 GiB"));
}

TEST_F(CacheCommand, VerifyFailsUntilPruned) {
    const fs::path good = put("g");
    put_other_format("h");
    EXPECT_EQ(run("cache verify").status, 0);

    const fs::path damaged = put_damaged("i");
    EXPECT_THAT(run("cache verify"), FieldsAre(1, StartsWith(damaged.string() + " is damaged"), ""));
    const Json bad = json("verify", 1)["bad_entries"];
    EXPECT_EQ(bad.size(), 1);
    EXPECT_EQ(bad.at(0).at("status"), "damaged");

    EXPECT_EQ(json("prune"), Json({{"removed_count", 2}, {"freed_bytes", 2 * small_entry_size}}));
    EXPECT_EQ(run("cache verify").status, 0);
    EXPECT_THAT(files(), ElementsAre(good));
}

TEST_F(CacheCommand, PruneKeepsTheMostRecentlyUsed) {
    backdate(put("old"), 3h);
    backdate(put("recent"), 1h);
    backdate(put("middle"), 2h);
    EXPECT_EQ(run("cache prune", "GGML_OPENVINO_CACHE_MAX_SIZE=9K").out,
              "Removed 1 entry and freed 4.0 KiB\n");
    EXPECT_FALSE(hits("old"));
    EXPECT_EQ(json("prune --max-size '5 kib'")["removed_count"], 1);
    EXPECT_TRUE(hits("recent"));
}

TEST_F(CacheCommand, ClearTakesOnlyOurFiles) {
    const fs::path link = put("link");
    fs::rename(link, root / "target");
    fs::create_symlink(root / "target", link);
    fs::create_directory_symlink(root, folder / "up");
    fs::create_directory(folder / "nested");
    fs::copy(root / "target", folder / "nested" / link.filename());
    write_file(folder / "notes.ovcache", "precious");
    const std::set<fs::path> foreign = files();

    write_file(put("g").string() + ".tmp", "left");
    EXPECT_TRUE(store.lock(key_of("g")));
    EXPECT_EQ(json("clear"), Json({{"removed_count", 1}, {"freed_bytes", small_entry_size + 4}}));
    EXPECT_EQ(files(), foreign);
    EXPECT_TRUE(fs::exists(root / "target") && fs::exists(folder / "nested" / link.filename()));
}

}  // namespace
}  // namespace ggml_openvino::store
