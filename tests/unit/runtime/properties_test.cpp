// OpenVINO's properties as people type them.

#include "runtime/properties.h"

#include <gmock/gmock.h>
#include <openvino/runtime/core.hpp>

#include <string>

#include "base/error.h"
#include "runtime/device.h"

namespace ggml_openvino::runtime {
namespace {

using testing::HasSubstr;

std::string in_key(const std::string& typed) {
    const Device device(
        parse_settings({{"GGML_OPENVINO_PROPERTIES", typed}, {"GGML_OPENVINO_CACHE_DIR", "off"}}));
    return device.key_parts("cpu").back().value;
}

TEST(Properties, EverySpellingGivesOneKey) {
    const std::string clean =
        in_key("CPU_DENORMALS_OPTIMIZATION=YES,INFERENCE_PRECISION_HINT=f32,PERFORMANCE_HINT=LATENCY");
    EXPECT_THAT(
        clean,
        HasSubstr("OPTIMIZATION=YES,INFERENCE_PRECISION_HINT=f32,NUM_STREAMS=1,PERFORMANCE_HINT=LATENCY"));
    EXPECT_EQ(in_key("performance_hint=Latency; cpu_denormals_optimization=on; Inference_Precision_Hint=F32"),
              clean);
}

TEST(Properties, ThoseThatTheNpuDoesNotListReachIt) {
    ov::Core core;
    const Properties chosen{{"NPUW_FOLD", "YES"}, {"NPU_USE_NPUW", "YES"}};
    EXPECT_THAT(properties_for(core, "NPU", chosen), testing::IsSupersetOf(chosen));
    EXPECT_THROW(properties_for(core, "NPU", {{"NO_SUCH", "YES"}}), Error);
    EXPECT_THROW(properties_for(core, "CPU", chosen), Error);
}

TEST(Properties, WhatOpenVinoWouldHalfReadIsAnError) {
    for (const char* typed :
         {"NUM_STREAMS=1 PERFORMANCE_HINT=LATENCY", "INFERENCE_NUM_THREADS=2x",
          "PERFORMANCE_HINT=LATENCY please", "PERFORMANCE_HINT=fast", "NUM_STREAMS=1;NO_SUCH=2"}) {
        EXPECT_THAT([&] { in_key(typed); },
                    testing::ThrowsMessage<Error>(HasSubstr("GGML_OPENVINO_PROPERTIES: ")))
            << typed;
    }
}

}  // namespace
}  // namespace ggml_openvino::runtime
