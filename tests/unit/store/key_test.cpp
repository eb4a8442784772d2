// Keys, and the wording of how two differ.

#include "store/key.h"

#include "unit/store/fixture.h"

namespace ggml_openvino::store {
namespace {

TEST(Key, PartsCannotRunIntoEachOther) {
    const std::vector<Key> keys = {{},
                                   {{{"", ""}}},
                                   {{{"ab", "c"}}},
                                   {{{"a", "bc"}}},
                                   {{{"a", "b"}, {"c", "d"}}},
                                   {{{"a", "b 1:c 1:d"}}}};
    std::set<Digest> digests;
    for (const Key& key : keys) {
        digests.insert(key.digest());
    }
    EXPECT_EQ(digests.size(), keys.size());
}

TEST(Key, IsComparedWithTheNearest) {
    EXPECT_EQ(difference(key_of("a", "2"), {key_of("b", "1"), key_of("c", "2")}),
              "the graph differs: a here, c stored");
}

TEST(Key, TheSameGraphIsNearerThanTheSameVersion) {
    EXPECT_EQ(difference(key_of("a", "2"), {key_of("b", "2"), key_of("a", "1")}),
              "the OpenVINO version differs: 2 here, 1 stored");
}

TEST(Key, EveryDifferenceIsNamed) {
    EXPECT_EQ(
        difference({{{"compile properties", "f32"}}}, {{{{"target", "cpu"}}}}),
        "the compile properties differ: f32 here, none stored; the target differs: none here, cpu stored");
}

}  // namespace
}  // namespace ggml_openvino::store
