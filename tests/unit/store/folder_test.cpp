// The cache's folder: which files are ours, and what happens when it is unsafe or fails.

#include "store/folder.h"

#include "unit/store/child.h"
#include "unit/store/fixture.h"

#include <sched.h>
#include <sys/file.h>
#include <sys/mount.h>
#include <sys/resource.h>

#include <list>
#include <thread>

namespace ggml_openvino::store {
namespace {

using namespace testing;
using FolderTest = StoreFixture;

constexpr uid_t nobody = 65534;

TEST_F(FolderTest, AKilledWriterLeavesAWholeEntryAndNoLitter) {
    const std::array<std::string, 2> blobs = {std::string(2 << 20, 'a'), std::string(3 << 20, 'b')};
    const fs::path path = put("g", "guards", blobs[0]);
    for (int round = 0, interrupted = 0; interrupted < 20; ++round) {
        ASSERT_LT(round, 2000) << "the kills do not land within writes";
        Child writer([&] {
            for (std::size_t i = 0;; ++i) {
                put("g", "guards", blobs.at(i % 2));
            }
        });
        std::this_thread::sleep_for(round % 50 * 300us);
        writer.kill();
        interrupted += files().size() > 1 ? 1 : 0;

        const std::string found = text_of(store.find(key_of("g")).entries.at(0).blob);
        ASSERT_TRUE(found == blobs[0] || found == blobs[1]);
        put("g", "guards", blobs[0]);
        ASSERT_THAT(files(), ElementsAre(path));
    }
}

TEST_F(FolderTest, ALiveWritersFileIsNoLeftover) {
    const fs::path temporary = put("g").string() + ".tmp";
    write_file(temporary, "half an entry");
    {
        const os::File held(::open(temporary.c_str(), O_WRONLY));
        ASSERT_EQ(::flock(held.handle(), LOCK_EX), 0);
        put("g");
        EXPECT_TRUE(fs::exists(temporary));
    }
    put("g");
    EXPECT_FALSE(fs::exists(temporary));
}

TEST_F(FolderTest, RacingWritersKeepToTheCap) {
    const Store small(folder, 5 * small_entry_size);
    std::list<Child> children;
    for (int i = 0; i < 8; ++i) {
        children.emplace_back([&, i] {
            for (int round = 0; round < 50; ++round) {
                const std::string graph = std::to_string(1000 + (i + round) % 20);
                EXPECT_TRUE(small.write(key_of(graph), contents_of("guards", graph)));
                const Lookup lookup = small.find(key_of(graph));
                EXPECT_THAT(lookup.miss, Not(ContainsRegex("damaged|truncated|foreign")));
                for (const Entry& entry : lookup.entries) {
                    EXPECT_EQ(text_of(entry.blob), graph);
                }
            }
            EXPECT_THAT(warnings, IsEmpty());
        });
    }
    for (Child& child : children) {
        EXPECT_TRUE(child.succeeds());
    }
    EXPECT_THAT(files(), SizeIs(Le(5)));
}

TEST_F(FolderTest, AFullDiskIsOneWarning) {
    // The mount is seen by the calling process alone, and ends with it.
    const auto mount_small_disk = [&] {
        return ::unshare(CLONE_NEWNS) == 0 &&
               ::mount(nullptr, "/", nullptr, MS_REC | MS_PRIVATE, nullptr) == 0 &&
               ::mount("tmpfs", root.c_str(), "tmpfs", 0, "size=1m") == 0;
    };
    if (!Child([&] { ::_exit(mount_small_disk() ? 0 : 1); }).succeeds()) {
        GTEST_SKIP() << "this user may not mount a file system";
    }
    Child writer([&] {
        ASSERT_TRUE(mount_small_disk());
        const fs::path path = put("g");
        EXPECT_FALSE(store.write(key_of("g"), contents_of("guards", std::string(2 << 20, 'b'))));
        EXPECT_THAT(warnings, ElementsAre(HasSubstr("No space left")));
        EXPECT_THAT(files(), ElementsAre(path));
        EXPECT_TRUE(hits("g"));
    });
    EXPECT_TRUE(writer.succeeds());
}

TEST_F(FolderTest, AFileSizeLimitIsOneWarningAndNoSignal) {
    const fs::path path = put("g");
    Child limited([&] {
        const rlimit limit = {1 << 20, 1 << 20};
        ASSERT_EQ(::setrlimit(RLIMIT_FSIZE, &limit), 0);
        const std::string blob(2 << 20, 'b');
        EXPECT_FALSE(store.write(key_of("g"), contents_of("guards", blob)));
        EXPECT_FALSE(store.write(key_of("h"), contents_of("guards", blob)));
        EXPECT_THAT(warnings, ElementsAre(HasSubstr("File too large")));
    });
    EXPECT_TRUE(limited.succeeds());
    EXPECT_THAT(files(), ElementsAre(path));
    EXPECT_EQ(text_of(store.find(key_of("g")).entries.at(0).blob), "code");
}

TEST_F(FolderTest, AReadOnlyCacheStillHits) {
    const fs::path path = put("g");
    backdate(path, 1h);
    fs::permissions(root, fs::perms(0755));
    fs::permissions(folder.parent_path(), fs::perms(0755));
    fs::permissions(folder, fs::perms(0555));
    Child reader([&] {
        // No mode stops root.
        ASSERT_TRUE(::geteuid() != 0 || ::setuid(nobody) == 0);
        const Entry entry = store.find(key_of("g")).entries.at(0);
        store.mark_used(entry);
        EXPECT_THAT(warnings, IsEmpty());

        EXPECT_FALSE(store.lock(key_of("h")));
        EXPECT_FALSE(store.write(key_of("h"), contents_of("guards", "code")));
        store.discard(entry);
        EXPECT_THAT(warnings, ElementsAre(HasSubstr("Permission denied")));
    });
    EXPECT_TRUE(reader.succeeds());
    EXPECT_THAT(files(), ElementsAre(path));
}

TEST_F(FolderTest, IsCreatedPrivateAndOnlyWhenNeeded) {
    EXPECT_FALSE(hits("g"));
    EXPECT_TRUE(fs::is_empty(root));
    ::umask(0);
    put("g");
    EXPECT_EQ(fs::status(folder).permissions(), fs::perms::owner_all);
    EXPECT_EQ(fs::status(folder.parent_path()).permissions(), fs::perms::owner_all);
    EXPECT_TRUE(hits("g"));
}

TEST_F(FolderTest, MayBeDeletedAtAnyStep) {
    put("g");
    const Entry entry = store.find(key_of("g")).entries.at(0);
    const Lock lock = store.lock(key_of("g"));
    fs::remove_all(folder);
    store.mark_used(entry);
    store.discard(entry);
    EXPECT_EQ(text_of(entry.blob), "code");
    EXPECT_FALSE(hits("g"));
    put("g");
    EXPECT_TRUE(hits("g"));
    EXPECT_THAT(warnings, IsEmpty());
}

TEST_F(FolderTest, AFileInItsPlaceIsOneWarning) {
    write_file(folder.parent_path(), "a file");
    EXPECT_FALSE(hits("g"));
    EXPECT_FALSE(store.lock(key_of("g")));
    EXPECT_FALSE(store.write(key_of("g"), {}));
    EXPECT_THAT(warnings, ElementsAre(HasSubstr("Not a directory")));
}

TEST_F(FolderTest, IsRefusedIfOthersCanWriteToIt) {
    const fs::path path = put("g");
    for (const int mode : {0770, 0702, 01777}) {
        fs::permissions(folder, fs::perms(mode));
        EXPECT_THAT(store.find(key_of("g")), FieldsAre(IsEmpty(), HasSubstr("other users can write to it")));
        EXPECT_FALSE(store.lock(key_of("h")));
        EXPECT_FALSE(store.write(key_of("h"), {}));
    }
    EXPECT_THAT(files(), ElementsAre(path));
    EXPECT_THAT(warnings, ElementsAre(HasSubstr("is refused")));
}

TEST_F(FolderTest, AnEntryThatOthersCanWriteToIsForeign) {
    fs::permissions(put("g"), fs::perms(0666));
    EXPECT_THAT(store.find(key_of("g")), FieldsAre(IsEmpty(), HasSubstr("is foreign")));
}

TEST_F(FolderTest, WhatAnotherUserOwnsIsRefused) {
    if (::chown(put("g").c_str(), nobody, nobody) != 0) {
        GTEST_SKIP() << "only root can give files away";
    }
    EXPECT_THAT(store.find(key_of("g")),
                FieldsAre(IsEmpty(), HasSubstr("is foreign: it belongs to another user")));
    put("g");
    ASSERT_EQ(::chown(folder.c_str(), nobody, nobody), 0);
    EXPECT_FALSE(hits("g"));
    EXPECT_THAT(warnings, ElementsAre(HasSubstr("belongs to another user")));
}

TEST_F(FolderTest, EvictionTakesOnlyOurFiles) {
    const fs::path link = put("link");
    const fs::path directory = put("directory");
    const fs::path pipe = put("pipe");
    fs::rename(link, root / "target");
    fs::create_symlink(root / "target", link);
    fs::create_symlink(root / "target", link.string() + ".tmp");
    fs::remove(directory);
    fs::create_directory(directory);
    fs::remove(pipe);
    ASSERT_EQ(::mkfifo(pipe.c_str(), 0600), 0);
    for (const char* name : {"model.gguf", "notes.ovcache", "notes.ovcache.tmp"}) {
        write_file(folder / name, "precious");
    }
    std::set<fs::path> expected = files();
    EXPECT_FALSE(hits("link") || hits("directory") || hits("pipe"));

    put("old");
    expected.insert(
        Store(folder, small_entry_size).write(key_of("new"), contents_of("guards", "code")).value());
    EXPECT_EQ(files(), expected);
    EXPECT_EQ(fs::file_size(root / "target"), small_entry_size);
}

TEST_F(FolderTest, NothingIsWrittenThroughALink) {
    const fs::path path = put("g");
    fs::remove(path);
    fs::create_symlink(root / "target", path);
    fs::create_symlink(root / "target", folder / "ovcache.lock");
    EXPECT_FALSE(store.lock(key_of("g")));
    put("g");
    EXPECT_TRUE(hits("g"));
    EXPECT_FALSE(fs::exists(root / "target"));
}

}  // namespace
}  // namespace ggml_openvino::store
