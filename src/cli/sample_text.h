#pragma once

// The English that `check` and `bench` put through a model. Each sentence ends with a full stop and a space.

#include <string_view>

namespace ggml_openvino::cli {

inline constexpr std::string_view sample_text =
    "The harbour freezes in January, and for six weeks the ferry stays tied to the quay. People who have "
    "business on the island walk there instead, along a line of spruce branches that the pilot sets into "
    "the ice. He measures its thickness every morning with an auger and a notched stick, and chalks the "
    "number on a board outside the post office. At ten centimetres children may cross; at thirty, the "
    "baker's van. Nobody remembers who chose these figures, but nobody has gone through since 1956. In "
    "March the ice turns grey and begins to sing at night. Then the pilot collects his branches, the "
    "engineer warms the ferry's engine, and the shop orders paint, rope and coffee for the summer guests. "
    "By May the water is open as far as one can see, and only the board recalls the road that lay there. ";

}  // namespace ggml_openvino::cli
