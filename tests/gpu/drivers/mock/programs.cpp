// A program is only the names of its kernels. Its binary is an ELF file with an empty section for each, which
// is enough for oneDNN to take it for one of Intel's.

#include <elf.h>

#include <algorithm>
#include <bit>
#include <cctype>
#include <cstring>
#include <map>
#include <vector>

#include "gpu/drivers/mock/driver.h"
#include "gpu/drivers/mock/trace.h"

namespace ggml_openvino::opencl {
namespace {

using Names = std::vector<std::string>;

constexpr std::string_view code_section = ".text.";

/// OpenVINO names its kernels by a macro, and oneDNN directly.
Names kernels_in_source(std::string_view source) {
    const auto ends_name = [](unsigned char letter) { return std::isalnum(letter) == 0 && letter != '_'; };
    Names names;
    for (const std::string_view lead : {"#define KERNEL(name) __kernel void ", "kernel void "}) {
        for (std::size_t at = source.find(lead); at != std::string_view::npos;
             at = source.find(lead, at + 1)) {
            const std::string_view rest = source.substr(at + lead.size());
            names.emplace_back(rest.begin(), std::ranges::find_if(rest, ends_name));
        }
        if (!names.empty()) {
            break;
        }
    }
    return names;
}

Names kernels_in_binary(const std::string& binary) {
    Elf64_Ehdr header{};
    if (binary.size() < sizeof header || !binary.starts_with(ELFMAG)) {
        return {};
    }
    std::memcpy(&header, binary.data(), sizeof header);
    std::vector<Elf64_Shdr> sections(header.e_shnum);
    std::memcpy(sections.data(), &binary.at(header.e_shoff), sections.size() * sizeof(Elf64_Shdr));
    Names names;
    for (const Elf64_Shdr& section : sections) {
        const std::string_view name = &binary.at(sections.at(header.e_shstrndx).sh_offset + section.sh_name);
        if (name.starts_with(code_section)) {
            names.emplace_back(name.substr(code_section.size()));
        }
    }
    return names;
}

std::string binary_of(const Names& kernels) {
    constexpr Elf64_Word ze_info = 0xff000011;
    constexpr Elf64_Half intel_graphics = 205;
    std::string strings(1, '\0');
    std::vector<Elf64_Shdr> sections(1);
    const auto add = [&](const std::string& name, Elf64_Word type) {
        Elf64_Shdr& section = sections.emplace_back();
        section.sh_name = static_cast<Elf64_Word>(strings.size());
        section.sh_type = type;
        section.sh_offset = sizeof(Elf64_Ehdr);
        strings += name + '\0';
    };
    add(".shstrtab", SHT_STRTAB);
    // oneDNN wants code even in a program whose kernel is named by macros that we cannot read.
    for (const std::string& kernel : kernels.empty() ? Names{"unnamed"} : kernels) {
        add(std::string(code_section) + kernel, SHT_PROGBITS);
    }
    add(".ze_info", ze_info);
    sections[1].sh_offset += sections.size() * sizeof(Elf64_Shdr);
    sections[1].sh_size = strings.size();

    Elf64_Ehdr header{};
    std::ranges::copy(std::string_view(ELFMAG), std::begin(header.e_ident));
    header.e_ident[EI_CLASS] = ELFCLASS64;
    header.e_ident[EI_DATA] = ELFDATA2LSB;
    header.e_ident[EI_VERSION] = header.e_version = EV_CURRENT;
    header.e_type = ET_REL;
    header.e_machine = intel_graphics;
    header.e_shoff = header.e_ehsize = sizeof header;
    header.e_shentsize = sizeof(Elf64_Shdr);
    header.e_shnum = static_cast<Elf64_Half>(sections.size());
    header.e_shstrndx = 1;
    return std::string(reinterpret_cast<const char*>(&header), sizeof header) +
           std::string(reinterpret_cast<const char*>(sections.data()), sections.size() * sizeof(Elf64_Shdr)) +
           strings;
}

struct Program : Object {
    cl_context context;
    Names kernels;
    std::string binary;
};

struct Kernel : Object {
    cl_program program;
    std::string name;
    std::map<cl_uint, void*> pointers{};

    ~Kernel() { release<Program>(program); }
};

cl_program from_source(cl_context context, cl_uint count, const char** pieces, const std::size_t* lengths,
                       cl_int* status) {
    const Names kernels = kernels_in_source(joined_source(count, pieces, lengths));
    return created<cl_program>(new Program{{}, context, kernels, binary_of(kernels)}, status);
}

cl_program from_binary(cl_context context, cl_uint /*count*/, const cl_device_id* /*devices*/,
                       const std::size_t* sizes, const unsigned char** binaries, cl_int* statuses,
                       cl_int* status) {
    const std::string binary(reinterpret_cast<const char*>(binaries[0]), sizes[0]);
    if (statuses != nullptr) {
        *statuses = CL_SUCCESS;
    }
    return created<cl_program>(new Program{{}, context, kernels_in_binary(binary), binary}, status);
}

cl_int describe_program(cl_program handle, cl_uint query, std::size_t capacity, void* into,
                        std::size_t* needed) {
    const Reply reply{capacity, into, needed};
    const Program& program = as<Program>(handle);
    switch (query) {
        case CL_PROGRAM_NUM_DEVICES:
            return reply.value(cl_uint{1});
        case CL_PROGRAM_DEVICES:
            return reply.value(the_device());
        case CL_PROGRAM_CONTEXT:
            return reply.value(program.context);
        case CL_PROGRAM_NUM_KERNELS:
            return reply.value(program.kernels.size());
        case CL_PROGRAM_KERNEL_NAMES: {
            std::string list;
            for (const std::string& name : program.kernels) {
                list += (list.empty() ? "" : ";") + name;
            }
            return reply.text(list);
        }
        case CL_PROGRAM_BINARY_SIZES:
            return reply.value(program.binary.size());
        case CL_PROGRAM_BINARIES:
            // The caller passes a list of places to fill.
            if (into != nullptr) {
                std::ranges::copy(program.binary, *static_cast<char**>(into));
            }
            return Reply{0, nullptr, needed}.value(into);
        default:
            return CL_INVALID_VALUE;
    }
}

cl_kernel make_kernel(cl_program program, const char* name, cl_int* status) {
    retain(program);
    return created<cl_kernel>(new Kernel{{}, program, name}, status);
}

cl_int make_kernels(cl_program program, cl_uint /*capacity*/, cl_kernel* into, cl_uint* count) {
    const Names& names = as<Program>(program).kernels;
    if (count != nullptr) {
        *count = static_cast<cl_uint>(names.size());
    }
    if (into != nullptr) {
        std::ranges::transform(names, into, [&](const std::string& name) {
            return make_kernel(program, name.c_str(), nullptr);
        });
    }
    return CL_SUCCESS;
}

cl_int describe_kernel(cl_kernel handle, cl_uint query, std::size_t capacity, void* into,
                       std::size_t* needed) {
    const Reply reply{capacity, into, needed};
    const Kernel& kernel = as<Kernel>(handle);
    return query == CL_KERNEL_FUNCTION_NAME ? reply.text(kernel.name)
           : query == CL_KERNEL_PROGRAM     ? reply.value(kernel.program)
           : query == CL_KERNEL_CONTEXT     ? reply.value(as<Program>(kernel.program).context)
           : query == CL_KERNEL_NUM_ARGS    ? reply.value(cl_uint{0})
                                            : CL_INVALID_VALUE;
}

/// Most kernels take their output last.
cl_int launch(cl_command_queue /*queue*/, cl_kernel handle, cl_uint /*axes*/, const std::size_t* /*offsets*/,
              const std::size_t* /*global*/, const std::size_t* /*local*/, cl_uint /*count*/,
              const cl_event* /*awaited*/, cl_event* event) {
    const Kernel& kernel = as<Kernel>(handle);
    if (trace::kernel(kernel.name) && !kernel.pointers.empty()) {
        std::ranges::fill(allocation_from(kernel.pointers.rbegin()->second), std::byte{0xff});
    }
    return completed(event);
}

}  // namespace

cl_int set_pointer_argument(cl_kernel kernel, cl_uint index, void* pointer) {
    as<Kernel>(kernel).pointers[index] = pointer;
    return CL_SUCCESS;
}

void add_program_calls(cl_icd_dispatch& table) {
    table.clCreateProgramWithSource = from_source;
    table.clCreateProgramWithBinary = from_binary;
    table.clRetainProgram = retain;
    table.clReleaseProgram = release<Program>;
    table.clBuildProgram = succeed;
    table.clGetProgramInfo = describe_program;
    table.clGetProgramBuildInfo = [](auto, auto, cl_uint query, std::size_t capacity, void* into,
                                     std::size_t* needed) {
        const Reply reply{capacity, into, needed};
        return query == CL_PROGRAM_BUILD_STATUS ? reply.value<cl_int>(CL_BUILD_SUCCESS) : reply.text("");
    };

    table.clCreateKernel = make_kernel;
    table.clCreateKernelsInProgram = make_kernels;
    table.clCloneKernel = [](cl_kernel kernel, cl_int* status) {
        return make_kernel(as<Kernel>(kernel).program, as<Kernel>(kernel).name.c_str(), status);
    };
    table.clRetainKernel = retain;
    table.clReleaseKernel = release<Kernel>;
    table.clGetKernelInfo = describe_kernel;
    table.clGetKernelArgInfo = [](auto...) { return CL_KERNEL_ARG_INFO_NOT_AVAILABLE; };
    table.clGetKernelWorkGroupInfo = [](auto, auto, cl_uint query, std::size_t capacity, void* into,
                                        std::size_t* needed) {
        return Reply{capacity, into, needed}.value<std::size_t>(query == CL_KERNEL_WORK_GROUP_SIZE ? 1024
                                                                                                   : 0);
    };
    table.clSetKernelArg = succeed;
    table.clSetKernelExecInfo = succeed;
    table.clEnqueueNDRangeKernel = launch;
}

}  // namespace ggml_openvino::opencl
