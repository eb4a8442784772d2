// Each check gives the host an object of ours with a marker in every slot or field, or reads one that the
// host has made. All run in a child process.

#include "host/layout_check.h"

#include <algorithm>
#include <bit>
#include <optional>
#include <tuple>
#include <type_traits>
#include <utility>
#include <vector>

#include "base/error.h"
#include "host/isolation.h"

namespace ggml_openvino::host {
namespace {

constexpr int f32 = 0;
constexpr int f16 = 1;

/// Serves as an empty text, as the memory of a few tensors, and as any object that a host only passes on.
alignas(64) std::array<char, 1024> blank{};

/// Stands in a slot, and notes how it is called.
template <typename Result, typename... Arguments>
struct Spy {
    static inline std::optional<std::tuple<Arguments...>> seen;

    static Result call(Arguments... arguments) {
        seen.emplace(arguments...);
        if constexpr (std::is_pointer_v<Result>) {
            return reinterpret_cast<Result>(blank.data());
        } else {
            return Result();
        }
    }
};

/// Just enough of a backend for ggml's scheduler to run graphs on, which it keeps.
struct MockBackend {
    static inline MockBackend* current = nullptr;

    explicit MockBackend(const Host& served) : host(served) { current = this; }

    static GgmlBuffer* allocate(GgmlBufferType* type, std::size_t size) {
        const GgmlBuffer::Vtable vtable{.get_base = Spy<void*, GgmlBuffer*>::call};
        return current->buffer = current->host.make_buffer(type, vtable, size);
    }

    const Host& host;
    GgmlDevice device{{.get_name = Spy<const char*, GgmlDevice*>::call,
                       .get_description = Spy<const char*, GgmlDevice*>::call,
                       .get_type = [](GgmlDevice*) { return DeviceType::cpu; },
                       .get_buffer_type = [](GgmlDevice*) { return &current->type; },
                       .supports_op = [](GgmlDevice*, const GgmlTensor*) { return true; },
                       .supports_buft = [](GgmlDevice*, GgmlBufferType*) { return true; }},
                      nullptr,
                      nullptr};
    GgmlBufferType type = host.lay_out({.get_name = Spy<const char*, GgmlBufferType*>::call,
                                        .alloc_buffer = allocate,
                                        .get_alignment = [](GgmlBufferType*) { return std::size_t{64}; }},
                                       &device);
    GgmlBackend::Guid guid{};
    GgmlBackend backend{
        &guid,
        {.get_name = Spy<const char*, GgmlBackend*>::call,
         .graph_compute =
             [](GgmlBackend*, GgmlGraph* split) {
                 current->computed = *split;
                 return Status::success;
             },
         .graph_optimize = [](GgmlBackend*, GgmlGraph* split) { current->previewed = *split; }},
        &device,
        nullptr};
    GgmlBuffer* buffer = nullptr;
    GgmlGraph previewed{};
    GgmlGraph computed{};
};

class Check {
public:
    /// `failure` always holds what to say if the process ends now.
    Check(const Host& host, std::span<std::byte> failure)
        : host_(host), ggml_(host.library()), failure_(failure) {}

    void run() {
        check_registry();
        check_device();
        check_device_properties();
        check_buffer_type();
        check_backend();
        check_type_traits();
        check_tensor();
        check_buffer();
        check_graph();
    }

private:
    void on_failure(const std::string& text) {
        std::ranges::fill(failure_, std::byte{});
        std::ranges::copy_n(std::as_bytes(std::span(text)).begin(),
                            std::min(std::ssize(text), std::ssize(failure_) - 1), failure_.begin());
    }

    static void expect(bool holds) {
        if (!holds) {
            throw Error("a layout differs");
        }
    }

    template <typename Result = void, typename... Arguments>
    Result call(const char* function, Arguments... arguments) {
        on_failure(ggml_.address_of(function) == nullptr
                       ? fmt::format("it has no function {}", function)
                       : fmt::format("its {} has another layout, as {} shows", subject_, function));
        return ggml_.call<Result>(function, arguments...);
    }

    /// With this slot alone filled, `trigger` must call it with these arguments.
    template <typename Result, typename... Arguments>
    void expect_call(Result (*&slot)(Arguments...), const auto& trigger,
                     std::type_identity_t<Arguments>... arguments) {
        using SlotSpy = Spy<Result, Arguments...>;
        SlotSpy::seen.reset();
        slot = SlotSpy::call;
        trigger();
        slot = nullptr;
        expect(SlotSpy::seen == std::tuple(arguments...));
    }

    /// For an accessor that takes just what the slot does.
    template <typename Result, typename... Arguments>
    void expect_slot(Result (*&slot)(Arguments...), const char* accessor,
                     std::type_identity_t<Arguments>... arguments) {
        expect_call(slot, [&] { call(accessor, arguments...); }, arguments...);
    }

    void check_registry() {
        subject_ = "registry";
        GgmlRegistry registry{host_.api_version(), {}, nullptr};
        GgmlRegistry::Vtable& slots = registry.vtable;
        expect_slot(slots.get_name, "ggml_backend_reg_name", &registry);
        expect_slot(slots.get_device_count, "ggml_backend_reg_dev_count", &registry);
        expect_slot(slots.get_device, "ggml_backend_reg_dev_get", &registry, 3);
        expect_slot(slots.get_proc_address, "ggml_backend_reg_get_proc_address", &registry, "name");
    }

    void check_device() {
        subject_ = "device";
        GgmlRegistry registry{};
        GgmlDevice device{{}, &registry, nullptr};
        GgmlDevice::Vtable& slots = device.vtable;
        std::size_t free = 0;
        std::size_t total = 0;
        GgmlBufferType type{};
        const GgmlTensor node{};
        // The field after a vtable shows that it has no further slots.
        expect(call<GgmlRegistry*>("ggml_backend_dev_backend_reg", &device) == &registry);
        expect_slot(slots.get_name, "ggml_backend_dev_name", &device);
        expect_slot(slots.get_description, "ggml_backend_dev_description", &device);
        expect_slot(slots.get_memory, "ggml_backend_dev_memory", &device, &free, &total);
        expect_slot(slots.get_type, "ggml_backend_dev_type", &device);
        expect_slot(slots.get_props, "ggml_backend_dev_get_props", &device, &properties_.known);
        expect_slot(slots.init_backend, "ggml_backend_dev_init", &device, "params");
        expect_slot(slots.get_buffer_type, "ggml_backend_dev_buffer_type", &device);
        expect_slot(slots.buffer_from_host_ptr, "ggml_backend_dev_buffer_from_host_ptr", &device,
                    blank.data(), 128, 64);
        expect_slot(slots.supports_op, "ggml_backend_dev_supports_op", &device, &node);
        expect_slot(slots.supports_buft, "ggml_backend_dev_supports_buft", &device, &type);
    }

    /// We fill these in as the host's CPU backend does.
    void check_device_properties() {
        subject_ = "list of a device's properties";
        GgmlDevice* cpu = host_.cpu_device();
        if (cpu == nullptr) {
            return;
        }
        const char* name = call<const char*>("ggml_backend_dev_name", cpu);
        const char* description = call<const char*>("ggml_backend_dev_description", cpu);
        std::size_t free = 0;
        std::size_t total = 0;
        call("ggml_backend_dev_memory", cpu, &free, &total);
        const DeviceProperties& found = properties_.known;
        call("ggml_backend_dev_get_props", cpu, &found);
        expect(found.name == name && found.description == description && found.memory_total == total &&
               found.type == DeviceType::cpu && found.device_id == nullptr && !found.caps.async &&
               found.caps.buffer_from_host_ptr && !found.caps.events);
    }

    void check_buffer_type() {
        subject_ = "buffer type";
        GgmlDevice device{};
        GgmlBufferType type = host_.lay_out({}, &device);
        GgmlBufferType::Vtable slots;
        const auto expect_spread_slot = [&](auto& slot, const char* accessor, auto... arguments) {
            const auto trigger = [&] {
                type = host_.lay_out(slots, &device);
                call(accessor, &type, arguments...);
            };
            expect_call(slot, trigger, &type, arguments...);
        };
        expect(call<GgmlDevice*>("ggml_backend_buft_get_device", &type) == &device);
        expect_spread_slot(slots.get_name, "ggml_backend_buft_name");
        expect_spread_slot(slots.alloc_buffer, "ggml_backend_buft_alloc_buffer", std::size_t{128});
        expect_spread_slot(slots.get_alignment, "ggml_backend_buft_get_alignment");
        expect_spread_slot(slots.get_max_size, "ggml_backend_buft_get_max_size");
        expect_spread_slot(slots.is_host, "ggml_backend_buft_is_host");
    }

    void check_backend() {
        subject_ = "backend";
        GgmlBackend::Guid guid{};
        GgmlDevice device{};
        GgmlBackend backend{&guid, {}, &device, nullptr};
        expect(call<GgmlBackend::Guid*>("ggml_backend_guid", &backend) == &guid);
        expect(call<GgmlDevice*>("ggml_backend_get_device", &backend) == &device);
        expect_slot(backend.vtable.get_name, "ggml_backend_name", &backend);
        expect_slot(backend.vtable.free, "ggml_backend_free", &backend);
    }

    void check_type_traits() {
        subject_ = "table of types";
        expect(call<const char*>("ggml_type_name", f32) == std::string_view("f32"));
        const TypeTraits& traits = *call<const TypeTraits*>("ggml_get_type_traits", f16);
        expect(traits.name == std::string_view("f16") && traits.block_elements == 1 &&
               traits.block_bytes == 2);
        const std::uint16_t two = 0x4000;
        float value = 0;
        traits.to_float(&two, &value, 1);
        expect(value == 2);
    }

    GgmlTensor* new_tensor(int type, const Extents& sizes) {
        return call<GgmlTensor*>("ggml_new_tensor", context_, type, 4, sizes.data());
    }

    void check_tensor() {
        subject_ = "tensor";
        context_ = call<GgmlContext*>("ggml_init", ContextOptions{memory_.size(), memory_.data(), true});
        GgmlTensor* root = new_tensor(f16, {2, 3, 5, 7});
        expect(root->type == f16 && root->ne == Extents{2, 3, 5, 7} &&
               root->nb == std::array<std::size_t, 4>{2, 4, 12, 60} && host_.is_leaf(*root));
        GgmlTensor* view = call<GgmlTensor*>("ggml_view_1d", context_, root, std::int64_t{3}, std::size_t{8});
        expect(view->view_src == root && view->view_offs == 8 && host_.computes_nothing(*view));
        GgmlTensor* scaled = call<GgmlTensor*>("ggml_scale_bias", context_, view, 2.0F, 3.0F);
        expect(scaled->op_params ==
               Params{std::bit_cast<std::int32_t>(2.0F), std::bit_cast<std::int32_t>(3.0F)});
        GgmlTensor* sum = call<GgmlTensor*>("ggml_add", context_, scaled, view);
        expect(host_.op_name(*sum) == "ADD" && sum->src == decltype(sum->src){scaled, view} &&
               sum->view_src == nullptr);
        call("ggml_set_output", sum);
        expect(sum->flags == GgmlTensor::output_flag);
        call("ggml_set_name", sum, "sum");
        expect(sum->name.data() == std::string_view("sum"));
    }

    void check_buffer() {
        subject_ = "buffer";
        GgmlBufferType type = host_.lay_out({.get_name = Spy<const char*, GgmlBufferType*>::call}, nullptr);
        on_failure("its buffer has another layout, as ggml_backend_buffer_init shows");
        GgmlBuffer* buffer =
            host_.make_buffer(&type, {.get_base = Spy<void*, GgmlBuffer*>::call}, blank.size());
        // The type follows the host's copy of the vtable, which must hold no more than we gave it.
        const std::span words(reinterpret_cast<void* const*>(buffer), GgmlBuffer::max_slots + 1);
        const auto end_of_vtable = std::ranges::find(words, &type);
        expect(end_of_vtable != words.end() &&
               std::count(words.begin(), end_of_vtable, nullptr) == end_of_vtable - words.begin() - 1);
        expect(call<std::size_t>("ggml_backend_buffer_get_size", buffer) == blank.size());

        GgmlTensor* tensor = new_tensor(f32, {8, 1, 1, 1});
        void* const data = &blank[64];
        call("ggml_backend_tensor_alloc", buffer, tensor, data);
        expect(tensor->buffer == buffer && tensor->data == data);

        GgmlBuffer::Vtable& slots = buffer->vtable;
        const auto expect_transfer = [&](auto& slot, const char* accessor, auto contents) {
            constexpr std::size_t at = 4;
            constexpr std::size_t size = 8;
            expect_call(
                slot, [&] { call(accessor, tensor, contents, at, size); }, buffer, tensor, contents, at,
                size);
        };
        expect_transfer(slots.memset_tensor, "ggml_backend_tensor_memset", std::uint8_t{7});
        expect_transfer(slots.set_tensor, "ggml_backend_tensor_set", blank.data());
        expect_transfer(slots.get_tensor, "ggml_backend_tensor_get", blank.data());
        expect_slot(slots.get_base, "ggml_backend_buffer_get_base", buffer);
        expect_slot(slots.clear, "ggml_backend_buffer_clear", buffer, 7);
        // The slot goes with the buffer, so it cannot be emptied again.
        slots.free_buffer = Spy<void, GgmlBuffer*>::call;
        call("ggml_backend_buffer_free", buffer);
        expect(Spy<void, GgmlBuffer*>::seen.has_value());
    }

    /// Only the scheduler makes splits, numbers them and shows them ahead of a run.
    void check_graph() {
        subject_ = "graph";
        MockBackend mock(host_);
        std::array backends{&mock.backend};
        constexpr std::size_t nodes = 16;
        auto* scheduler =
            call<GgmlScheduler*>("ggml_backend_sched_new", backends.data(), nullptr, 1, nodes, false, false);
        std::uint64_t last_uid = 0;
        for (int round = 0; round < 2; ++round) {
            GgmlTensor* x = new_tensor(f32, {4, 1, 1, 1});
            GgmlTensor* twice = call<GgmlTensor*>("ggml_add", context_, x, x);
            GgmlTensor* square = call<GgmlTensor*>("ggml_mul", context_, twice, twice);
            GgmlGraph* graph = call<GgmlGraph*>("ggml_new_graph_custom", context_, nodes, false);
            call("ggml_build_forward_expand", graph, square);
            expect(graph->size == nodes && (square->flags & GgmlTensor::compute_flag) != 0);

            call("ggml_backend_sched_reset", scheduler);
            expect(call<Status>("ggml_backend_sched_graph_compute", scheduler, graph) == Status::success);
            const GgmlGraph& split = mock.computed;
            expect(mock.previewed.n_nodes == 2 && split.n_nodes == 2 && split.nodes[0] == twice &&
                   split.nodes[1] == square && use_count(split, *twice) == 2 &&
                   use_count(split, *square) == 0);
            expect(split.uid == 0 || split.uid != std::exchange(last_uid, split.uid));
            expect(square->buffer == mock.buffer && host_.usage_of(*square) == Usage::compute);
        }
        call("ggml_backend_sched_free", scheduler);
        call("ggml_free", context_);
    }

    const Host& host_;
    const GgmlLibrary& ggml_;
    std::span<std::byte> failure_;
    std::string_view subject_;
    std::vector<std::byte> memory_ = std::vector<std::byte>(std::size_t{64} * 1024);
    GgmlContext* context_ = nullptr;
    struct {
        DeviceProperties known;
        std::array<std::byte, 256> later_fields;
    } properties_{};
};

}  // namespace

void check_layouts(const Host& host) {
    std::array<char, 256> failure{};
    const auto experiment = [&](std::span<std::byte> findings) { Check(host, findings).run(); };
    if (!run_isolated(host.library(), std::as_writable_bytes(std::span(failure)), experiment)) {
        throw Error("{}", failure[0] != '\0' ? failure.data() : "the check of its layouts could not start");
    }
}

}  // namespace ggml_openvino::host
