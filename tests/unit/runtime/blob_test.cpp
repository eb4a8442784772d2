// Exports, as OpenVINO's plugins write them, on their way into a blob.

#include "runtime/blob.h"

#include <gmock/gmock.h>
#include <sys/resource.h>

#include <filesystem>
#include <string>

#include "base/error.h"

namespace ggml_openvino::runtime {
namespace {

std::string text_of(const Blob& blob) {
    return {reinterpret_cast<const char*>(blob.bytes.data()), blob.bytes.size()};
}

/// The CPU plugin goes back to fill in its header.
void with_header(std::ostream& stream) {
    stream << "?" << std::string("body");
    const std::streampos end = stream.tellp();
    stream.seekp(0) << std::streamoff(end);
    stream.seekp(0, std::ios::end).put('.');
}

/// While it lives, no file can be written.
struct NoRoom {
    NoRoom() {
        ::getrlimit(RLIMIT_FSIZE, &before);
        const rlimit none{0, before.rlim_max};
        ::setrlimit(RLIMIT_FSIZE, &none);
    }
    ~NoRoom() { ::setrlimit(RLIMIT_FSIZE, &before); }

    rlimit before{};
};

TEST(Blobs, AreTheSameWhereverTheyLie) {
    const os::File file = os::File::temporary_in(std::filesystem::temp_directory_path());
    EXPECT_EQ(text_of(Blob::in_file(file, 4096, with_header)), "5body.");
    EXPECT_EQ(text_of(Blob::temporary(with_header)), "5body.");
    const Blob in_memory = (NoRoom(), Blob::temporary(with_header));
    EXPECT_EQ(text_of(in_memory), "5body.");
}

TEST(Blobs, AnExportThatIsCutShortThrowsEvenIfThePluginCarriesOn) {
    const auto careless = [](std::ostream& stream) {
        stream << "half";
        try {
            stream.setstate(std::ios::badbit);
        } catch (const std::exception&) {
            return;
        }
    };
    EXPECT_THAT([&] { Blob::temporary(careless); },
                testing::ThrowsMessage<Error>(testing::HasSubstr("cut short")));
}

}  // namespace
}  // namespace ggml_openvino::runtime
