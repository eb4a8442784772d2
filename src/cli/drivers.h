#pragma once

// Finds Intel's accelerators without OpenVINO, so that `doctor` can say why OpenVINO does not see one.

#include <filesystem>
#include <string>
#include <vector>

namespace ggml_openvino::cli {

/// An Intel GPU or NPU on the PCI bus, whether or not OpenVINO can reach it.
struct Accelerator {
    std::string kind;           ///< "GPU" or "NPU".
    std::string address;        ///< On the bus.
    std::string kernel_driver;  ///< Empty if none is bound.
    std::string remedy;  ///< For the first link of the chain that is broken, should OpenVINO not list it.
};

/// `root` holds sys/ and dev/.
std::vector<Accelerator> find_accelerators(const std::filesystem::path& root = "/");

}  // namespace ggml_openvino::cli
