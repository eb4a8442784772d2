// Entries that the store finds intact and that are of no use all the same.

#include <gmock/gmock.h>

#include <chrono>
#include <future>
#include <vector>

#include "base/error.h"
#include "runtime/manifest.h"
#include "store/store.h"
#include "unit/runtime/process.h"

namespace ggml_openvino::runtime {
namespace {

using rig::GraphBuilder;
using testing::HasSubstr;

void sum(GraphBuilder& b) {
    ggml_tensor* x = b.input({8});
    b.output(ggml_add(b, x, b.weight({8})));
}

void negation(GraphBuilder& b) {
    b.output(ggml_neg(b, b.input({8})));
}

void patched_ids(GraphBuilder& b) {
    ggml_tensor* first = b.ids({2}, 2);
    b.output(ggml_set_1d(b, first, b.ids({1}, 2), 0));
}

void negated_sum(GraphBuilder& b) {
    b.output(ggml_neg(b, ggml_add(b, b.input({8}), b.weight({8}))));
}

class Entries : public WithCache {
protected:
    store::Key key_of(const rig::GraphSpec& spec) const {
        const graph::Graph graph = graph::capture(rig::ggml(), rig::BuiltGraph(spec).whole()).graph;
        store::Key key{target->key_parts(graph)};
        key.parts.push_back({"graph", graph.digest().hex()});
        return key;
    }

    store::Entry entry_of(const rig::GraphSpec& spec) const {
        EXPECT_LE(Process(folder).error(spec), rig::rounding);
        return store.find(key_of(spec)).entries.at(0);
    }

    /// Puts the contents in place of the entry for `sum`, and sees them replaced.
    void expect_replaced(const store::Contents& contents, const std::string& reason) {
        store.discard(entry_of(sum));
        ASSERT_TRUE(store.write(key_of(sum), contents));
        log_text.clear();
        const Rise compiles(counters().compiles);
        const Rise hits(counters().disk_hits);
        for (int start = 0; start < 2; ++start) {
            EXPECT_LE(Process(folder).error(sum), rig::rounding);
        }
        EXPECT_THAT(log_text, testing::ContainsRegex("model cache MISS [^\n]*" + reason));
        EXPECT_EQ(*compiles, 1);
        EXPECT_EQ(*hits, 1);
        EXPECT_EQ(store.find(key_of(sum)).entries.size(), 1);
    }

    store::Store store{folder, std::uint64_t{1} << 30};
    std::unique_ptr<Target> target = backend::open_target(with_cache({}));
};

TEST_F(Entries, ABlobThatDoesNotImportIsReplaced) {
    store::Entry entry = entry_of(sum);
    const std::vector<std::byte> noise(entry.blob.size(), std::byte{0x55});
    entry.blob = noise;
    expect_replaced(entry, "fails to import");
}

TEST_F(Entries, ABlobWithFewerPortsIsReplaced) {
    const store::Entry other = entry_of(negation);
    store::Entry entry = entry_of(sum);
    entry.blob = other.blob;
    expect_replaced(entry, "ports do not match: it has 3 inputs, and the graph has 4");
}

TEST_F(Entries, ABlobWithPortsOfOtherTypesIsReplaced) {
    const store::Entry other = entry_of(patched_ids);
    store::Entry entry = entry_of(sum);
    entry.blob = other.blob;
    expect_replaced(entry, "ports do not match: input 2 is i32");
}

TEST_F(Entries, ABlobWithAnotherArgumentBlockIsReplaced) {
    const store::Entry other = entry_of(negated_sum);
    store::Entry entry = entry_of(sum);
    entry.blob = other.blob;
    expect_replaced(entry, "ports do not match: input 0 is .84., and the graph has .66.");
}

TEST_F(Entries, AManifestOfAnotherGraphIsReplaced) {
    expect_replaced(entry_of(negation), "not for a graph of 3 tensors");
}

TEST_F(Entries, OneThatFailsToImportStaysUntilItsReplacementIsWritten) {
    store::Entry entry = entry_of(negation);
    ASSERT_TRUE(store.write(key_of(sum), entry));
    Process process(folder);
    process.options.cache_max_size = 1;
    ProgramCache that_cannot_write(*process.target, process.options);
    const Rise compiles(counters().compiles);
    EXPECT_TRUE(that_cannot_write.find(graph::capture(rig::ggml(), rig::BuiltGraph(sum).whole()), 1));
    EXPECT_EQ(*compiles, 1);
    EXPECT_EQ(store.find(key_of(sum)).entries.at(0).blob_digest, entry.blob_digest);
}

TEST_F(Entries, AWaitForAnotherProcessHoldsUpNoHit) {
    entry_of(negation);
    Process process(folder);
    store::Lock theirs = store.lock(key_of(sum));
    const rig::BuiltGraph cold(sum);
    auto waiting =
        std::async([&] { return process.programs.find(graph::capture(rig::ggml(), cold.whole()), 1); });
    while (!logged("waiting for another process")) {
        ASSERT_EQ(waiting.wait_for(std::chrono::milliseconds(10)), std::future_status::timeout);
    }
    const Rise hits(counters().disk_hits);
    EXPECT_LE(process.error(negation), rig::rounding);
    EXPECT_EQ(*hits, 1);
    EXPECT_FALSE(logged("gave up waiting"));
    theirs = {};
    EXPECT_TRUE(waiting.get());
}

TEST_F(Entries, EveryShortenedManifestIsAnError) {
    const store::Entry entry = entry_of(sum);
    EXPECT_FALSE(Manifest::decode(entry.manifest, 3).guards.empty());
    for (std::size_t size = 0; size < entry.manifest.size(); ++size) {
        EXPECT_THROW(Manifest::decode(entry.manifest.first(size), 3), Error) << size;
    }
}

TEST_F(Entries, AMissNamesThePartOfTheKeyThatDiffers) {
    const store::Entry entry = entry_of(sum);
    const store::Key key = key_of(sum);
    for (std::size_t part = 0; part < key.parts.size(); ++part) {
        std::filesystem::remove_all(folder);
        store::Key older = key;
        older.parts[part].value = "other";
        ASSERT_TRUE(store.write(older, entry));
        log_text.clear();
        EXPECT_LE(Process(folder).error(sum), rig::rounding);
        EXPECT_THAT(log_text,
                    testing::ContainsRegex("model cache MISS the " + key.parts[part].name + " differ"));
    }
}

TEST_F(Entries, WithCacheOnlyAMissIsAnError) {
    entry_of(sum);
    Process process(folder);
    process.options.cache_only = true;
    const Rise compiles(counters().compiles);
    EXPECT_LE(process.error(sum), rig::rounding);
    EXPECT_THAT([&] { process.error(negation); },
                testing::ThrowsMessage<Error>(HasSubstr("COMPILED_MODEL_CACHE_ONLY")));
    EXPECT_EQ(*compiles, 0);
}

}  // namespace
}  // namespace ggml_openvino::runtime
