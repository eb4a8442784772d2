// Each function quotes no more than it must, since people read the result too.

#include "cli/quoting.h"

#include <fmt/format.h>

#include "base/text.h"

namespace ggml_openvino::cli {

std::string shell_line(const std::vector<std::string>& words) {
    constexpr std::string_view plain = "abcdefghijklmnopqrstuvwxyz0123456789_-+=.,:/@";
    std::string line;
    for (const std::string& word : words) {
        line += line.empty() ? "" : " ";
        if (!word.empty() && lower_case(word).find_first_not_of(plain) == std::string::npos) {
            line += word;
            continue;
        }
        line += '\'';
        for (const char c : word) {
            line += c == '\'' ? R"('\'')" : std::string(1, c);
        }
        line += '\'';
    }
    return line;
}

std::string systemd_variable(std::string_view name, std::string_view value) {
    std::string escaped;
    for (const char c : fmt::format("{}={}", name, value)) {
        if (c == '"' || c == '\\' || static_cast<unsigned char>(c) < ' ') {
            escaped += fmt::format("\\x{:02x}", static_cast<int>(c));
        } else {
            escaped.append(c == '%' ? 2 : 1, c);
        }
    }
    return fmt::format("Environment=\"{}\"", escaped);
}

std::string markdown_block(std::string_view text) {
    std::string fence = "```";
    while (text.find(fence) != std::string_view::npos) {
        fence += '`';
    }
    return fmt::format("{0}text\n{1}\n{0}\n", fence, trimmed(text));
}

}  // namespace ggml_openvino::cli
