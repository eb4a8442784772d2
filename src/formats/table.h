#pragma once

// Look-up tables that are filled in at compile time.

namespace ggml_openvino::formats {

/// A plain array, since simd/ may not call `std::array`'s functions.
template <typename Entry, unsigned Size>
struct Table {
    Entry at[Size];
};

template <unsigned Size, typename Entry>
consteval Table<Entry, Size> tabulate(Entry (*entry)(unsigned)) {
    Table<Entry, Size> table{};
    for (unsigned i = 0; i < Size; ++i) {
        table.at[i] = entry(i);
    }
    return table;
}

}  // namespace ggml_openvino::formats
