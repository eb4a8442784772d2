// Text is handled as bytes, so that a host's locale changes nothing.

#include "base/text.h"

#include <algorithm>
#include <array>
#include <numeric>
#include <utility>
#include <vector>

namespace ggml_openvino {
namespace {

/// Opening and closing. The curly ones come from documents and web pages.
constexpr std::array<std::pair<std::string_view, std::string_view>, 4> quotes{
    {{"\"", "\""}, {"'", "'"}, {"\u201c", "\u201d"}, {"\u2018", "\u2019"}}};

/// Moves the 26 letters that start at `from` to those that start at `to`.
std::string with_letters_moved(std::string_view text, char from, char to) {
    std::string moved(text);
    for (char& c : moved) {
        if (c >= from && c < from + 26) {
            c = static_cast<char>(c - from + to);
        }
    }
    return moved;
}

}  // namespace

std::string_view trimmed(std::string_view text) {
    constexpr std::string_view spaces = " \t\r\n";
    const std::size_t first = text.find_first_not_of(spaces);
    if (first == std::string_view::npos) {
        return {};
    }
    return text.substr(first, text.find_last_not_of(spaces) + 1 - first);
}

std::string upper_case(std::string_view text) {
    return with_letters_moved(text, 'a', 'A');
}

std::string lower_case(std::string_view text) {
    return with_letters_moved(text, 'A', 'a');
}

std::string_view unquoted(std::string_view text) {
    text = trimmed(text);
    for (const auto& [open, close] : quotes) {
        if (text.starts_with(open) && text.size() >= open.size() + close.size() &&
            text.find(close, open.size()) == text.size() - close.size()) {
            return trimmed(text.substr(open.size(), text.size() - open.size() - close.size()));
        }
    }
    return text;
}

bool starts_with_quote(std::string_view text) {
    return std::ranges::any_of(quotes, [&](const auto& pair) { return text.starts_with(pair.first); });
}

std::optional<bool> as_switch(std::string_view text) {
    const std::string word = upper_case(text);
    if (word == "1" || word == "TRUE" || word == "ON" || word == "YES") {
        return true;
    }
    if (word == "0" || word == "FALSE" || word == "OFF" || word == "NO") {
        return false;
    }
    return std::nullopt;
}

std::vector<std::string_view> items(std::string_view list) {
    std::vector<std::string_view> found;
    std::size_t start = 0;
    int depth = 0;
    for (std::size_t i = 0; i < list.size(); ++i) {
        depth += static_cast<int>(list[i] == '{' || list[i] == '[') -
                 static_cast<int>(list[i] == '}' || list[i] == ']');
        if ((list[i] == ',' || list[i] == ';') && depth == 0) {
            found.push_back(unquoted(list.substr(start, i - start)));
            start = i + 1;
        }
    }
    found.push_back(unquoted(list.substr(start)));
    return found;
}

std::string one_line(const std::exception& error) {
    std::string text = error.what();
    std::ranges::replace(text, '\n', ' ');
    return std::string(trimmed(text));
}

std::string printable(std::string_view text) {
    std::string shown;
    for (const char c : text) {
        const auto byte = static_cast<unsigned char>(c);
        if (byte >= 0x80 && byte < 0xa0 && shown.ends_with('\xc2')) {
            shown.back() = '?';  // UTF-8 has a second range of controls.
        } else {
            shown += byte < 0x20 || byte == 0x7f ? '?' : c;
        }
    }
    return shown;
}

std::size_t edit_distance(std::string_view from, std::string_view to) {
    std::vector<std::size_t> row(to.size() + 1);
    std::iota(row.begin(), row.end(), 0);
    for (const char c : from) {
        std::size_t diagonal = row[0]++;
        for (std::size_t i = 1; i < row.size(); ++i) {
            const std::size_t best =
                std::min({row[i] + 1, row[i - 1] + 1, diagonal + (c == to[i - 1] ? 0 : 1)});
            diagonal = std::exchange(row[i], best);
        }
    }
    return row.back();
}

}  // namespace ggml_openvino
