#pragma once

// A forked process, for tests of the store that need a second one.

#include <gtest/gtest.h>
#include <sys/prctl.h>
#include <sys/wait.h>
#include <unistd.h>

#include <csignal>
#include <cstdio>
#include <utility>

namespace ggml_openvino::store {

/// A forked process that runs `body`, in which expectations work. It never outlives its test.
class Child {
public:
    template <typename Body>
    explicit Child(Body body) : id_((std::fflush(nullptr), ::fork())) {
        if (id_ == 0) {
            ::prctl(PR_SET_PDEATHSIG, SIGKILL);
            EXPECT_NO_THROW(body());
            std::fflush(nullptr);
            ::_exit(testing::Test::HasFailure() ? 1 : 0);
        }
    }

    Child(const Child&) = delete;
    Child& operator=(const Child&) = delete;
    ~Child() { kill(); }

    [[nodiscard]] bool succeeds() { return wait(0) == 0; }

    /// Waits until the body raises SIGSTOP.
    [[nodiscard]] bool stops() { return WIFSTOPPED(wait(WUNTRACED)); }

    void kill() {
        if (id_ > 0) {
            ::kill(id_, SIGKILL);
            wait(0);
        }
    }

private:
    int wait(int options) {
        int status = -1;
        if (id_ > 0 && ::waitpid(id_, &status, options) == id_ && !WIFSTOPPED(status)) {
            id_ = -1;
        }
        return status;
    }

    pid_t id_;
};

}  // namespace ggml_openvino::store
