// Settings as people type them, and the manual's table of them.

#include "base/settings.h"

#include "base/error.h"
#include "unit/base/captured_log.h"

#include <gmock/gmock.h>

#include <cstdlib>
#include <fstream>
#include <sstream>

namespace ggml_openvino {
namespace {

using namespace testing;

class SettingsTest : public Test, protected CapturedLog {
protected:
    /// The names lack their prefix.
    static Settings parse(const Environment& variables) {
        Environment environment = {{"HOME", "/home/Ada"}};
        for (const auto& [variable, value] : variables) {
            environment["GGML_OPENVINO_" + variable] = value;
        }
        return parse_settings(environment);
    }
};

TEST_F(SettingsTest, UnsetAndEmptyGiveTheDefaults) {
    const Environment blank = {{"DEVICE", ""}, {"TARGET", " "}, {"CACHE_DIR", ""}, {"CACHE_MAX_SIZE", "\t"}};
    for (const Settings& parsed : {parse({}), parse(blank)}) {
        EXPECT_THAT(parsed.devices, testing::ElementsAre("CPU"));
        EXPECT_FALSE(parsed.target);
        EXPECT_EQ(parsed.cache_dir, "/home/Ada/.cache/ggml-openvino");
        EXPECT_EQ(parsed.cache_max_size, 20ULL << 30);
        EXPECT_FALSE(parsed.stats);
    }
    EXPECT_THAT(warnings, IsEmpty());
}

TEST_F(SettingsTest, CaseAndSpacesDoNotMatter) {
    const Settings parsed =
        parse({{"DEVICE", " gpu.1\r\n"}, {"TARGET", "Static "}, {"CACHE_MAX_SIZE", "1 mib"}});
    EXPECT_THAT(parsed.devices, testing::ElementsAre("GPU.1"));
    EXPECT_EQ(parsed.target, TargetKind::static_shapes);
    EXPECT_EQ(parsed.cache_max_size, 1 << 20);
}

TEST_F(SettingsTest, DevicesAndPropertiesAreLists) {
    const Settings parsed = parse_settings({{"GGML_OPENVINO_DEVICE", "gpu.0, GPU.1"},
                                            {"GGML_OPENVINO_PROPERTIES", "a = f16 , B={x:1,y:2},C=d=e"}});
    EXPECT_THAT(parsed.devices, testing::ElementsAre("GPU.0", "GPU.1"));
    EXPECT_EQ(parsed.properties,
              (decltype(parsed.properties){{"A", "f16"}, {"B", "{x:1,y:2}"}, {"C", "d=e"}}));
    EXPECT_THROW(parse_settings({{"GGML_OPENVINO_DEVICE", "GPU,,CPU"}}), std::runtime_error);
    EXPECT_THROW(parse_settings({{"GGML_OPENVINO_PROPERTIES", "f16"}}), std::runtime_error);
}

TEST_F(SettingsTest, EachSwitchSetsItsOwnMember) {
    const std::map<std::string, bool Settings::*> switches = {
        {"COMPILED_MODEL_CACHE_ONLY", &Settings::cache_only},
        {"DEBUG_INPUT", &Settings::debug_input},
        {"DEBUG_OUTPUT", &Settings::debug_output},
        {"DUMP_CGRAPH", &Settings::dump_cgraph},
        {"DUMP_IR", &Settings::dump_ir},
        {"PROFILING", &Settings::profiling},
        {"LOG_UNSUPPORTED_OPS", &Settings::log_unsupported_ops}};
    for (const auto& [variable, own] : switches) {
        for (const char* on : {"1", "TRUE", " on ", "Yes"}) {
            for (const auto& [other, member] : switches) {
                EXPECT_EQ(parse({{variable, on}}).*member, member == own) << variable << ' ' << other;
            }
        }
        for (const char* off : {"0", "false", "OFF", "no", ""}) {
            EXPECT_FALSE(parse({{variable, off}}).*own) << variable;
        }
    }
}

TEST_F(SettingsTest, PathsKeepTheirCaseAndBecomeAbsolute) {
    EXPECT_EQ(parse({{"CACHE_DIR", " /My Cache "}}).cache_dir, "/My Cache");
    EXPECT_EQ(parse({{"CACHE_DIR", "~"}}).cache_dir, "/home/Ada");
    EXPECT_EQ(parse({{"CACHE_DIR", "~/Blobs"}}).cache_dir, "/home/Ada/Blobs");
    EXPECT_EQ(parse({{"STATS", "Run.json"}}).stats, std::filesystem::current_path() / "Run.json");
}

TEST_F(SettingsTest, QuotesFromAFileOfVariablesAreTakenOff) {
    for (const char* quoted : {R"("/My Cache")", " '/My Cache'\r", "\u201c/My Cache\u201d"}) {
        EXPECT_EQ(parse({{"CACHE_DIR", quoted}}).cache_dir, "/My Cache");
    }
    const Settings parsed = parse({{"CACHE_DIR", R"("off")"},
                                   {"STATS", "'~/s.json'"},
                                   {"DEVICE", R"("gpu.0","cpu.0")"},
                                   {"TARGET", R"("")"},
                                   {"PROPERTIES", R"('a="1";b=2;')"},
                                   {"CACHE_MAX_SIZE", R"("1 MiB")"},
                                   {"PROFILING", "'yes'"}});
    EXPECT_FALSE(parsed.cache_dir);
    EXPECT_EQ(parsed.stats, "/home/Ada/s.json");
    EXPECT_THAT(parsed.devices, ElementsAre("GPU.0", "CPU"));
    EXPECT_FALSE(parsed.target);
    EXPECT_THAT(parsed.properties, ElementsAre(Pair("A", "1"), Pair("B", "2")));
    EXPECT_EQ(parsed.cache_max_size, 1 << 20);
    EXPECT_TRUE(parsed.profiling);
}

TEST_F(SettingsTest, WhatWasMeantForAShellIsUnderstoodOrNamed) {
    for (const char* home : {"$HOME/c", "${HOME}/c", R"("$HOME/c")"}) {
        EXPECT_EQ(parse({{"CACHE_DIR", home}}).cache_dir, "/home/Ada/c");
    }
    for (const char* path :
         {"$HOMEDIR/c", "$XDG_CACHE_HOME/c", "/home/$USER/c", "/a${b}", "/a/$(id)", "%TEMP%/c"}) {
        EXPECT_THAT([&] { parse({{"CACHE_DIR", path}}); }, ThrowsMessage<Error>(HasSubstr("has a variable")))
            << path;
    }
    for (const char* path : {R"("/c)", R"(/c")", R"("/c" # ours)", R"("$HOME"/c)"}) {
        EXPECT_THAT([&] { parse({{"CACHE_DIR", path}}); }, ThrowsMessage<Error>(HasSubstr("has a quote")))
            << path;
    }
    for (const char* name :
         {"/Ada's", "/mnt/share$/c", "/we$ird", "/a/$Recycle", "/100%/c", "/a;b", "/Run #2"}) {
        EXPECT_EQ(parse({{"CACHE_DIR", name}}).cache_dir, name);
    }
}

TEST_F(SettingsTest, TheFullNameBeatsItsAlias) {
    EXPECT_EQ(parse({{"COMPILED_MODEL_CACHE_DIR", "/full"}, {"CACHE_DIR", "/alias"}}).cache_dir, "/full");
    EXPECT_EQ(parse({{"COMPILED_MODEL_CACHE_DIR", ""}, {"CACHE_DIR", "/alias"}}).cache_dir, "/alias");
}

TEST_F(SettingsTest, OffIsNoPath) {
    EXPECT_FALSE(parse({{"COMPILED_MODEL_CACHE_DIR", " Off"}}).cache_dir);
    EXPECT_FALSE(parse({{"STATS", "0"}}).stats);
    EXPECT_TRUE(parse({{"CACHE_DIR", "./off"}}).cache_dir);
}

TEST_F(SettingsTest, TheDefaultFolderFollowsXdg) {
    EXPECT_EQ(parse_settings({{"XDG_CACHE_HOME", "/x"}, {"HOME", "/h"}}).cache_dir, "/x/ggml-openvino");
    EXPECT_EQ(parse_settings({{"XDG_CACHE_HOME", "x"}, {"HOME", "/h"}}).cache_dir, "/h/.cache/ggml-openvino");
}

TEST_F(SettingsTest, WithoutHomeTheCacheIsOff) {
    EXPECT_FALSE(parse_settings({}).cache_dir);
    EXPECT_THAT(warnings, ElementsAre(HasSubstr("the model cache is off")));
    EXPECT_THAT([] { parse_settings({{"GGML_OPENVINO_CACHE_DIR", "~/c"}}); },
                ThrowsMessage<Error>(HasSubstr("needs HOME")));
}

TEST_F(SettingsTest, AnErrorNamesTheSettingAndTheValue) {
    const Environment bad = {{"TARGET", "gpu"},
                             {"CACHE_MAX_SIZE", "lots"},
                             {"CACHE_DIR", "~bob/c"},
                             {"DUMP_IR", "maybe"},
                             {"STATS", "1"}};
    for (const auto& variable : bad) {
        EXPECT_THAT([&] { parse({variable}); },
                    ThrowsMessage<Error>(
                        StartsWith(fmt::format("GGML_OPENVINO_{}: '{}' ", variable.first, variable.second))));
    }
}

TEST_F(SettingsTest, CacheOnlyNeedsACache) {
    EXPECT_THROW(parse({{"COMPILED_MODEL_CACHE_ONLY", "1"}, {"CACHE_DIR", "off"}}), Error);
}

TEST_F(SettingsTest, AnUnknownNameGetsTheNearestKnownOne) {
    parse_settings({{"GGML_OPENVINO_CACHEDIR", "/c"}, {"HOME", "/h"}, {"ggml_openvino_device", "GPU"}});
    EXPECT_THAT(warnings, ElementsAre(ContainsRegex("GGML_OPENVINO_CACHEDIR .* GGML_OPENVINO_CACHE_DIR\n"),
                                      ContainsRegex("ggml_openvino_device .* GGML_OPENVINO_DEVICE\n")));
}

TEST_F(SettingsTest, IntegersAreSwitchesAsInTheInTreeBackend) {
    EXPECT_TRUE(parse({{"PROFILING", "2"}}).profiling);
    EXPECT_FALSE(parse({{"PROFILING", "-1"}}).profiling);
    EXPECT_THROW(parse({{"PROFILING", "2x"}}), Error);
}

TEST_F(SettingsTest, NpuOptionsReachOnlyAnNpu) {
    EXPECT_THAT(parse({{"DEVICE", "npu"}, {"NPU_COMPILE_CONFIG", "optimization-level=3"}}).properties,
                ElementsAre(Pair("NPU_COMPILATION_MODE_PARAMS", "optimization-level=3")));
    EXPECT_THAT(warnings, IsEmpty());
    EXPECT_THAT(parse({{"NPU_COMPILE_CONFIG", "optimization-level=3"}}).properties, IsEmpty());
    EXPECT_THAT(warnings, ElementsAre(HasSubstr("NPU_COMPILE_CONFIG is not needed")));
}

TEST_F(SettingsTest, TheProcessIsReadOnceItIsRight) {
    ::setenv("GGML_OPENVINO_TARGET", "fast", 1);
    EXPECT_THROW(settings(), Error);
    ::setenv("GGML_OPENVINO_TARGET", "portable", 1);
    EXPECT_EQ(settings().target, TargetKind::portable);
    ::unsetenv("GGML_OPENVINO_TARGET");
    EXPECT_EQ(settings().target, TargetKind::portable);
}

TEST_F(SettingsTest, TheManualIsCurrent) {
    std::ostringstream manual;
    manual << std::ifstream(SETTINGS_MANUAL).rdbuf();
    EXPECT_NE(manual.str().find("\n\n" + settings_markdown() + "\n"), std::string::npos)
        << "Replace the table in docs/settings.md with:\n\n"
        << settings_markdown();
}

}  // namespace
}  // namespace ggml_openvino
