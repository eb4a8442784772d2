// The search for Intel's devices, on made-up /sys and /dev trees.

#include "cli/drivers.h"

#include "unit/store/fixture.h"

namespace ggml_openvino::store {
namespace {

using namespace testing;

/// A made-up sys/ and dev/.
class Drivers : public StoreFixture {
protected:
    fs::path plug_in(const char* address, const char* vendor, const char* pci_class) {
        fs::path device = root / "sys/bus/pci/devices" / address;
        fs::create_directories(device);
        write_file(device / "vendor", vendor);
        write_file(device / "class", pci_class);
        return device;
    }

    [[nodiscard]] std::string remedy() const { return cli::find_accelerators(root).at(0).remedy; }
};

TEST_F(Drivers, OnlyIntelsGpusAndNpusCount) {
    EXPECT_THAT(cli::find_accelerators(root), IsEmpty());
    plug_in("0000:00:02.0", "0x8086\n", "0x030000\n");
    plug_in("0000:00:0b.0", "0x8086\n", "0x120000\n");
    plug_in("0000:00:1f.6", "0x8086\n", "0x020000\n");
    plug_in("0000:01:00.0", "0x10de\n", "0x030000\n");
    EXPECT_THAT(cli::find_accelerators(root),
                ElementsAre(FieldsAre("GPU", "0000:00:02.0", "", HasSubstr("i915")),
                            FieldsAre("NPU", "0000:00:0b.0", "", HasSubstr("intel_vpu"))));
}

TEST_F(Drivers, TheRemedyIsForTheFirstBrokenLink) {
    const fs::path gpu = plug_in("0000:00:02.0", "0x8086\n", "0x030000\n");
    EXPECT_THAT(remedy(), HasSubstr("no kernel driver"));

    fs::create_directories(root / "sys/bus/pci/drivers/xe");
    fs::create_directory_symlink(root / "sys/bus/pci/drivers/xe", gpu / "driver");
    fs::create_directories(gpu / "drm/card0");
    fs::create_directories(gpu / "drm/renderD128");
    EXPECT_EQ(cli::find_accelerators(root).at(0).kernel_driver, "xe");
    EXPECT_THAT(remedy(), HasSubstr("--device /dev/dri"));

    fs::create_directories(root / "dev/dri");
    write_file(root / "dev/dri/renderD128", "");
    EXPECT_THAT(remedy(), HasSubstr("intel-opencl-icd"));
}

}  // namespace
}  // namespace ggml_openvino::store
