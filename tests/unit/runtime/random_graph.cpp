// Draws a graph one op at a time.

#include "unit/runtime/random_graph.h"

#include <algorithm>
#include <array>
#include <random>
#include <vector>

namespace ggml_openvino::runtime {
namespace {

using Sizes = std::array<std::int64_t, 4>;

class Dice {
public:
    explicit Dice(unsigned seed) : engine_(seed) {}

    std::int64_t below(std::int64_t bound) { return static_cast<std::int64_t>(engine_()) % bound; }
    bool one_in(std::int64_t chances) { return below(chances) == 0; }

private:
    std::mt19937 engine_;
};

class Generator {
public:
    Generator(rig::GraphBuilder& builder, Seeds seeds) : b_(builder), seeds_(seeds) {
        const auto shape = [&] {
            const std::int64_t side = 1 + views_.below(3);
            return rig::Shape{2 + views_.below(3), side, views_.one_in(2) ? side : 1 + views_.below(3)};
        };
        roots_ = {b_.input(shape()), b_.input(shape()), b_.state(shape()), b_.state(shape())};
    }

    void generate() {
        Dice nudges(seeds_.nudge);
        for (unsigned step = 0; step < 12; ++step) {
            views_ = Dice(12 * (nudges.one_in(6) ? ~seeds_.nudge : seeds_.geometry) + step);
            ggml_tensor* node =
                b_.run(ggml_set_name(structure_.one_in(3) ? write() : compute(), step % 2 == 0 ? "a" : "b"));
            if (node->view_src == nullptr) {
                roots_.push_back(node);
            }
            if (step == 11 || structure_.one_in(3)) {
                b_.output(node);
            }
        }
    }

private:
    ggml_tensor* any_root() { return roots_[static_cast<std::size_t>(structure_.below(std::ssize(roots_)))]; }

    ggml_tensor* other_root(const ggml_tensor* not_this) {
        ggml_tensor* root = any_root();
        while (root == not_this) {
            root = any_root();
        }
        return root;
    }

    /// A box inside the root, anywhere that it fits.
    ggml_tensor* box(ggml_tensor* root, const Sizes& ne) {
        std::size_t offset = 0;
        for (std::size_t axis = 0; axis < 4; ++axis) {
            offset += static_cast<std::size_t>(
                          views_.below(root->ne[axis] - std::max<std::int64_t>(ne[axis], 1) + 1)) *
                      root->nb[axis];
        }
        return ggml_view_4d(b_, root, ne[0], ne[1], ne[2], ne[3], root->nb[1], root->nb[2], root->nb[3],
                            offset);
    }

    /// All of the root or a box of it, perhaps reshaped or with its outer axes swapped. Rows stay packed.
    ggml_tensor* dense(ggml_tensor* root) {
        const auto [a, b, c, d] = root->ne;
        switch (views_.below(5)) {
            case 0:
                return box(root, {1 + views_.below(a), 1 + views_.below(b), 1 + views_.below(c), d});
            case 1:
                return ggml_reshape_3d(b_, root, b, c * d, a);
            case 2:
                return ggml_permute(b_, root, 0, 2, 1, 3);
            default:
                return box(root, {a, b, c, d});
        }
    }

    /// A box of the root that repeats to fill `whole`.
    ggml_tensor* tile(ggml_tensor* root, const ggml_tensor* whole) {
        Sizes ne{};
        for (std::size_t axis = 0; axis < 4; ++axis) {
            ne[axis] = views_.one_in(3) ? 1 : std::min(root->ne[axis], whole->ne[axis]);
            while (whole->ne[axis] % ne[axis] != 0) {
                --ne[axis];
            }
        }
        return box(root, ne);
    }

    /// The same box in both, as far as it fits.
    std::array<ggml_tensor*, 2> alike(ggml_tensor* first, ggml_tensor* second) {
        Sizes ne{};
        std::transform(first->ne, first->ne + 4, second->ne, ne.begin(),
                       [](auto a, auto b) { return std::min(a, b); });
        return {box(first, ne), box(second, ne)};
    }

    ggml_tensor* compute() {
        ggml_tensor* root = any_root();
        ggml_tensor* other = any_root();
        ggml_tensor* x = dense(root);
        switch (structure_.below(9)) {
            case 0:
                return ggml_add(b_, x, tile(other, x));
            case 1:
                return ggml_mul(b_, x, tile(other, x));
            case 2:
                return ggml_rms_norm(b_, x, 0.1F);
            case 3:
                return ggml_cont(b_, views_.one_in(2)
                                         ? ggml_transpose(b_, x)
                                         : ggml_view_4d(b_, x, x->ne[0], x->ne[1], x->ne[2], x->ne[3],
                                                        x->nb[1], x->nb[2], x->nb[3], 0));
            case 4:
            case 7:
                return ggml_mul_mat(b_, b_.weight({x->ne[0], 3}), x);
            case 5:
                return ggml_sum_rows(b_, x);
            case 6: {
                const auto [first, second] = alike(root, other);
                return ggml_concat(b_, first, second, static_cast<int>(structure_.below(3)));
            }
            default:
                return ggml_get_rows(b_, x, b_.ids({1 + views_.below(3), x->ne[2], x->ne[3]}, x->ne[1]));
        }
    }

    /// What is written never overlaps what is read, which ggml leaves undefined.
    ggml_tensor* write() {
        ggml_tensor* root = any_root();
        ggml_tensor* other = other_root(root);
        switch (structure_.below(3)) {
            case 0: {
                ggml_tensor* x = dense(root);
                return ggml_add_inplace(b_, x, tile(other, x));
            }
            case 1: {
                const auto [to, from] = alike(root, other);
                return ggml_cpy(b_, from, to);
            }
            default: {
                // None, some or all of it, as when a sequence's recurrent state is cleared.
                const std::int64_t count = ggml_nelements(root) * views_.below(3) / 2;
                return ggml_scale_inplace(b_, ggml_view_1d(b_, root, count, 0),
                                          static_cast<float>(views_.below(3)) - 1);
            }
        }
    }

    rig::GraphBuilder& b_;
    Seeds seeds_;
    Dice structure_{seeds_.structure};
    Dice views_{seeds_.geometry};
    std::vector<ggml_tensor*> roots_;
};

}  // namespace

rig::GraphSpec random_graph(Seeds seeds) {
    return [seeds](rig::GraphBuilder& builder) { Generator(builder, seeds).generate(); };
}

}  // namespace ggml_openvino::runtime
