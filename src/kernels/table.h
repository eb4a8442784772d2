#pragma once

namespace ggml_openvino::kernels {

/// A plain array, since vector/ may not call `std::array`'s functions.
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

}  // namespace ggml_openvino::kernels
