// The threads that a run gets on machines that we do not have, from files laid out as Linux does there.

#include "runtime/threads.h"

#include <fmt/format.h>
#include <gmock/gmock.h>

#include "unit/os/fake_root.h"

namespace ggml_openvino::runtime {
namespace {

using testing::FieldsAre;

class Topologies : public os::FakeRoot {
protected:
    void add_cpu(std::size_t cpu, const std::string& siblings) {
        write(fmt::format("sys/devices/system/cpu/cpu{}/topology/thread_siblings_list", cpu),
              siblings + "\n");
        cpus.set(cpu);
    }

    /// Linux numbers the first thread of each core of all sockets, and then the second.
    void add_server(std::size_t cores) {
        for (std::size_t cpu = 0; cpu < 2 * cores; ++cpu) {
            add_cpu(cpu, fmt::format("{},{}", cpu % cores, cpu % cores + cores));
        }
    }

    [[nodiscard]] ThreadPlan plan(int wanted) const {
        return plan_threads(wanted, os::count_processors(cpus, root));
    }

    os::CpuSet cpus;
};

TEST_F(Topologies, TwoSocketsGiveTheirCoresBeforeAnyHyperThread) {
    add_server(64);
    EXPECT_THAT(plan(8), FieldsAre(8, false));
    EXPECT_THAT(plan(64), FieldsAre(64, false));
    EXPECT_THAT(plan(65), FieldsAre(65, true));
    EXPECT_THAT(plan(0), FieldsAre(0, false));
}

TEST_F(Topologies, AHybridCpuCountsBothKindsOfCore) {
    for (std::size_t cpu = 0; cpu < 20; ++cpu) {
        add_cpu(cpu, cpu < 12 ? fmt::format("{}-{}", cpu / 2 * 2, cpu / 2 * 2 + 1) : fmt::format("{}", cpu));
    }
    EXPECT_THAT(plan(14), FieldsAre(14, false));
    EXPECT_THAT(plan(20), FieldsAre(20, true));
}

TEST_F(Topologies, OnlyTheCpusOfTheProcessCount) {
    add_server(8);
    cpus = os::CpuSet().set(2).set(10).set(11);
    EXPECT_THAT(plan(2), FieldsAre(2, false));
    EXPECT_THAT(plan(3), FieldsAre(3, true));
}

TEST_F(Topologies, WithoutSysEachCpuIsACore) {
    cpus = 0b1111;
    EXPECT_THAT(plan(4), FieldsAre(4, false));
}

TEST_F(Topologies, AQuotaIsRoundedUpAndTheLeastHolds) {
    add_server(16);
    write("proc/self/cgroup", "0::/pod/container\n");
    write("sys/fs/cgroup/pod/container/cpu.max", "max 100000\n");
    EXPECT_THAT(plan(32), FieldsAre(32, true));
    write("sys/fs/cgroup/cpu.max", "800000 100000\n");
    write("sys/fs/cgroup/pod/cpu.max", "250000 100000\n");
    EXPECT_THAT(plan(32), FieldsAre(3, false));
    EXPECT_THAT(plan(0), FieldsAre(3, false));
    EXPECT_THAT(plan(2), FieldsAre(2, false));
}

TEST_F(Topologies, TheFirstVersionOfControlGroupsHasAQuotaToo) {
    add_server(16);
    write("proc/self/cgroup", "6:cpuset:/docker/1f\n5:cpu,cpuacct:/docker/1f\n");
    write("sys/fs/cgroup/cpu,cpuacct/cpu.cfs_period_us", "100000\n");
    write("sys/fs/cgroup/cpu,cpuacct/cpu.cfs_quota_us", "-1\n");
    EXPECT_THAT(plan(16), FieldsAre(16, false));
    write("sys/fs/cgroup/cpu,cpuacct/cpu.cfs_quota_us", "50000\n");
    EXPECT_THAT(plan(16), FieldsAre(1, false));
}

}  // namespace
}  // namespace ggml_openvino::runtime
