// A fault in one entry is a finding, and does not end the survey.

#include "cli/survey.h"

#include <array>
#include <tuple>

namespace ggml_openvino::cli {

std::string_view Finding::status() const {
    constexpr std::array<std::string_view, 5> names = {"damaged", "truncated", "foreign", "other_format",
                                                       "unreadable"};
    return fault ? names.at(static_cast<std::size_t>(*fault)) : "ok";
}

std::vector<Finding> survey(const store::Folder& folder, Depth depth) {
    std::vector<Finding> findings;
    for (const store::EntryFile& file : folder.entries()) {
        Finding finding;
        finding.file = file;
        try {
            finding.head = folder.read_head(file.name);
            if (depth == Depth::whole) {
                std::ignore = folder.read(file.name);
            }
        } catch (const store::BadEntry& bad) {
            if (!folder.file(file.name)) {
                continue;  // A running host has just evicted it.
            }
            finding.fault = bad.fault();
            finding.problem = bad.what();
        }
        findings.push_back(std::move(finding));
    }
    return findings;
}

}  // namespace ggml_openvino::cli
