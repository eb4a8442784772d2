// How much memory a process is told that it has, under files laid out as Linux does in and outside
// containers.

#include "os/memory.h"

#include <gmock/gmock.h>

#include "unit/os/fake_root.h"

namespace ggml_openvino::os {
namespace {

using testing::FieldsAre;

class Machine : public FakeRoot {
protected:
    Machine() { write("proc/meminfo", "MemTotal:   64 kB\nMemFree:   1 kB\nMemAvailable:   32 kB\n"); }
};

TEST_F(Machine, WithNoLimitAllOfItCounts) {
    EXPECT_THAT(system_memory(root), FieldsAre(32768, 65536));
    write("proc/self/cgroup", "0::/user.slice\n");
    write("sys/fs/cgroup/user.slice/memory.max", "max\n");
    write("sys/fs/cgroup/user.slice/memory.current", "60000\n");
    EXPECT_THAT(system_memory(root), FieldsAre(32768, 65536));
}

TEST_F(Machine, AContainersLimitHoldsAndItsPageCacheIsFree) {
    write("proc/self/cgroup", "0::/\n");
    write("sys/fs/cgroup/memory.max", "10000\n");
    write("sys/fs/cgroup/memory.current", "9000\n");
    write("sys/fs/cgroup/memory.stat", "anon 3000\nfile 6000\ninactive_file 4000\nactive_file 2000\n");
    EXPECT_THAT(system_memory(root), FieldsAre(7000, 10000));
}

TEST_F(Machine, AnAncestorsLimitHoldsToo) {
    write("proc/self/cgroup", "0::/pod/container\n");
    write("sys/fs/cgroup/pod/memory.max", "20000\n");
    write("sys/fs/cgroup/pod/memory.current", "21000\n");
    write("sys/fs/cgroup/pod/container/memory.max", "15000\n");
    EXPECT_THAT(system_memory(root), FieldsAre(0, 15000));
}

TEST_F(Machine, TheFirstVersionOfControlGroupsIsReadToo) {
    write("proc/self/cgroup", "5:cpu,cpuacct:/docker/1f\n4:memory:/docker/1f\n");
    write("sys/fs/cgroup/memory/memory.limit_in_bytes", "10000\n");
    write("sys/fs/cgroup/memory/memory.usage_in_bytes", "5000\n");
    write("sys/fs/cgroup/memory/memory.stat", "inactive_file 1\ntotal_inactive_file 1000\n");
    EXPECT_THAT(system_memory(root), FieldsAre(6000, 10000));
}

}  // namespace
}  // namespace ggml_openvino::os
