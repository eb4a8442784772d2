// Finding, writing and evicting entries.

#include "store/store.h"

#include "os/mapped_file.h"
#include "unit/store/fixture.h"

namespace ggml_openvino::store {
namespace {

using namespace testing;
using StoreTest = StoreFixture;

TEST_F(StoreTest, FindsWhatWasWritten) {
    const fs::path path = put("g");
    const Lookup lookup = Store(folder, 0).find(key_of("g"));
    ASSERT_THAT(lookup.entries, SizeIs(1));
    const Entry& entry = lookup.entries[0];
    EXPECT_EQ(entry.path, path);
    EXPECT_EQ(entry.description, "a model");
    EXPECT_EQ(entry.compile_time, 1500ms);
    EXPECT_EQ(text_of(entry.manifest), "guards");
    EXPECT_EQ(text_of(entry.blob), "code");
    EXPECT_EQ(reinterpret_cast<std::uintptr_t>(entry.blob.data()) % blob_alignment, 0);
    EXPECT_EQ(lookup.miss, "");
    EXPECT_THAT(files(), ElementsAre(path));
    EXPECT_THAT(warnings, IsEmpty());
}

TEST_F(StoreTest, AMissSaysWhichPartDiffers) {
    EXPECT_EQ(store.find(key_of("g")).miss, "the cache is empty");
    put("g");
    EXPECT_EQ(store.find(key_of("g", "2027.0.0")).miss,
              "the OpenVINO version differs: 2027.0.0 here, 2026.4.1 stored");
}

TEST_F(StoreTest, ABadEntryIsAMissAndIsReplaced) {
    const fs::path path = put("g");
    const std::string good = read_file(path);
    const std::vector<std::pair<std::string, std::string>> cases = {
        {good.substr(0, good.size() - 1) + '!', "is damaged"},
        {good.substr(0, 100), "is truncated"},
        {"", "is truncated"},
        {"someone's notes", "is foreign"},
        {read_file(put("other")), "is foreign"},
        {with_format(good, 0), "has an older entry format"}};
    for (const auto& [bytes, reason] : cases) {
        write_file(path, bytes);
        EXPECT_FALSE(hits("g"));
        EXPECT_THAT(store.find(key_of("g")).miss, StartsWith(path.string() + ' ' + reason));
        put("g");
        EXPECT_EQ(read_file(path), good);
    }
    EXPECT_THAT(warnings, IsEmpty());
}

TEST_F(StoreTest, ACacheOfAnotherFormatIsAMiss) {
    const fs::path path = put("other");
    write_file(path, with_format(read_file(path), 0));
    EXPECT_EQ(store.find(key_of("g")).miss, "the nearest entry has an older entry format: 1 here, 0 stored");
}

TEST_F(StoreTest, ABadVariantHidesNoOtherAndGoesWithTheNextWrite) {
    const fs::path good = put("g", "good");
    write_file(put("g", "bad"), "");
    EXPECT_THAT(store.find(key_of("g")), FieldsAre(SizeIs(1), HasSubstr("is truncated")));
    const fs::path added = put("g", "new");
    EXPECT_THAT(files(), UnorderedElementsAre(good, added));
}

TEST_F(StoreTest, KeepsTheLatestVariantsNewestFirst) {
    constexpr int written = Store::max_variants + 2;
    for (int i = 0; i < written; ++i) {
        backdate(put("g", std::to_string(i)), 100s - i * 1s);
    }
    int expected = written;
    for (const Entry& entry : store.find(key_of("g")).entries) {
        EXPECT_EQ(text_of(entry.manifest), std::to_string(--expected));
    }
    EXPECT_EQ(expected, 2);
}

TEST_F(StoreTest, UseAddsAndRewritesNothing) {
    const fs::path path = put("g");
    backdate(path, 1h);
    const auto written = fs::last_write_time(path);
    for (int run = 0; run < 10; ++run) {
        store.mark_used(store.find(key_of("g")).entries.at(0));
    }
    EXPECT_THAT(files(), ElementsAre(path));
    EXPECT_EQ(fs::last_write_time(path), written);
}

TEST_F(StoreTest, DiscardSparesAReplacement) {
    put("g");
    const Entry stale = store.find(key_of("g")).entries.at(0);
    put("g", "guards", "better code");
    store.discard(stale);
    const Entry current = store.find(key_of("g")).entries.at(0);
    store.discard(current);
    store.discard(current);
    EXPECT_THAT(files(), IsEmpty());
    EXPECT_THAT(warnings, IsEmpty());
}

TEST_F(StoreTest, EvictsTheLeastRecentlyUsed) {
    backdate(put("used"), 4h);
    backdate(put("only found"), 3h);
    backdate(put("recent"), 2h);
    store.mark_used(store.find(key_of("used")).entries.at(0));
    EXPECT_TRUE(hits("only found"));

    EXPECT_TRUE(Store(folder, 3 * small_entry_size).write(key_of("new"), contents_of("guards", "code")));
    EXPECT_FALSE(hits("only found"));
    EXPECT_TRUE(hits("used") && hits("recent") && hits("new"));
}

TEST_F(StoreTest, AnEntryOverTheCapEvictsNothing) {
    const fs::path path = put("g");
    EXPECT_FALSE(Store(folder, small_entry_size).write(key_of("big"), contents_of("guards", "code+")));
    EXPECT_THAT(files(), ElementsAre(path));
    EXPECT_THAT(warnings, ElementsAre(HasSubstr("GGML_OPENVINO_CACHE_MAX_SIZE")));
}

TEST_F(StoreTest, ASmallEntryOutlivesTheTruncationOfItsFile) {
    const std::string blob(1 << 20, 'b');
    const fs::path path = put("g", "guards", blob);
    const Entry entry = store.find(key_of("g")).entries.at(0);
    fs::resize_file(path, 0);
    EXPECT_TRUE(text_of(entry.blob) == blob);
}

TEST_F(StoreTest, ALargeEntryIsMappedAndOutlivesItsRemoval) {
    const std::string blob(os::MappedFile::max_copied_size, 'b');
    const fs::path path = put("g", "guards", blob);
    {
        const Entry entry = store.find(key_of("g")).entries.at(0);
        fs::remove(path);
        EXPECT_THAT(read_file("/proc/self/maps"), HasSubstr(path.filename()));
        EXPECT_EQ(Digest::of(entry.blob), Digest::of(bytes_of(blob)));
    }
    EXPECT_THAT(read_file("/proc/self/maps"), Not(HasSubstr(path.filename())));
}

TEST_F(StoreFixture, ADraftBecomesTheEntryWithNoCopy) {
    const Contents contents = contents_of("guards", "code");
    std::unique_ptr<Draft> draft = store.begin(key_of("g"), contents_of("guards", ""));
    draft->write(draft->blob_offset(), contents.blob);
    fs::create_hard_link(*files().begin(), root / "draft");
    EXPECT_FALSE(hits("g"));

    const fs::path path = store.write(key_of("g"), contents, std::move(draft)).value();
    EXPECT_TRUE(fs::equivalent(path, root / "draft"));
    EXPECT_EQ(text_of(store.find(key_of("g")).entries.at(0).blob), "code");
    EXPECT_THAT(files(), testing::ElementsAre(path));
}

TEST_F(StoreFixture, ADraftThatIsDroppedOrRemovedCostsNothing) {
    const Contents contents = contents_of("guards", "code");
    EXPECT_TRUE(store.begin(key_of("g"), contents));
    EXPECT_THAT(files(), testing::IsEmpty());

    std::unique_ptr<Draft> draft = store.begin(key_of("g"), contents);
    fs::remove_all(folder);
    EXPECT_TRUE(store.write(key_of("g"), contents, std::move(draft)));
    EXPECT_TRUE(hits("g"));
}

}  // namespace
}  // namespace ggml_openvino::store
