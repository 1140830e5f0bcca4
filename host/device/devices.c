// Lists the OpenCL devices, after working around what their drivers do to a process.
#include <CL/cl.h>
#include <stdlib.h>
#include <string.h>

#include "host/base/digest.h"
#include "host/base/file.h"
#include "host/device/opencl.h"
#include "host/device/opencl_device.h"

static bool usable_folder(const char *path) {
    char probe[OS_PATH_SIZE];
    stampede_error ignored;
    format_into(probe, sizeof probe, "%s/probe-XXXXXX", path);
    if (folder_make(path, &ignored) != STAMPEDE_OK || !os_make_unique_folder(probe))
        return false;
    os_remove_folder(probe);
    return true;
}

static bool home_cache_folder(char *path, size_t size) {
    const char *cache = getenv("XDG_CACHE_HOME");
    const char *home = getenv(os_custom.home_variable);
    if (cache && cache[0])
        format_into(path, size, "%s/stampede", cache);
    else if (home && home[0])
        format_into(path, size, "%s%s/stampede", home, os_custom.cache_in_home);
    else
        return false;
    os_use_slashes(path);
    return usable_folder(path);
}

bool cache_folder(char *path, size_t size) {
    if (home_cache_folder(path, size))
        return true;
    // PoCL loads code from its cache, so a folder in a shared place must be ours alone.
    const char *temporary = getenv(os_custom.temporary_variable);
    format_into(path, size, "%s/stampede-cache-%u",
                temporary && temporary[0] ? temporary : os_custom.temporary_folder,
                os_user_number());
    os_use_slashes(path);
    return os_make_private_folder(path) && usable_folder(path);
}

stampede_status cache_check_room(stampede_error *error) {
    char folder[OS_PATH_SIZE];
    if (cache_folder(folder, sizeof folder) && os_disk_room(folder) < MEBIBYTES(1))
        return FAILED(error,
                      "%s: this disk is too full to compile on. Make room, or point "
                      "XDG_CACHE_HOME at another.",
                      folder);
    return STAMPEDE_OK;
}

static void prepare_drivers(int threads) {
    // Otherwise PoCL hides integer division by zero in the whole process.
    os_set_variable("POCL_SIGFPE_HANDLER", "0", false);
    // PoCL offers no device when it cannot write its cache.
    char folder[OS_PATH_SIZE];
    if (!getenv("POCL_CACHE_DIR") && !home_cache_folder(folder, sizeof folder) &&
        cache_folder(folder, sizeof folder))
        os_set_variable("POCL_CACHE_DIR", folder, false);
    if (threads > 0) {
        const number_text count = show_double(threads);
        os_set_variable("POCL_MAX_PTHREAD_COUNT", count.chars, true);
        os_set_variable("POCL_CPU_MAX_CU_COUNT", count.chars, true); // its name from PoCL 4 on
    }
}

opencl_options opencl_options_for(const device_facts *facts) {
    const bool pocl = strstr(facts->platform, "Portable Computing Language") != NULL;
    opencl_options options;
    // Asking for exact division where it is not offered would fail the build.
    format_into(options.chars, sizeof options.chars, "-cl-std=CL1.2%s%s%s",
                facts->exact_division ? " -cl-fp32-correctly-rounded-divide-sqrt" : "",
                pocl ? " -DSTAMPEDE_POCL" : "",
                pocl && facts->type == DEVICE_CPU ? " -DSTAMPEDE_CLANG_BUILTINS" : "");
    return options;
}

// Names come padded, and may be longer than their field.
static void read_name(cl_device_id device, cl_platform_id platform, cl_uint fact, char *out,
                      size_t size) {
    char name[1024] = "";
    if (device)
        clGetDeviceInfo(device, fact, sizeof name - 1, name, NULL);
    else
        clGetPlatformInfo(platform, fact, sizeof name - 1, name, NULL);
    format_into(out, size, "%s", trim(name));
}

// Facts are unsigned, of 4 or 8 bytes, on a little-endian host.
static uint64_t read_number(cl_device_id device, cl_device_info fact) {
    uint64_t number = 0;
    clGetDeviceInfo(device, fact, sizeof number, &number, NULL);
    return number;
}

// Whether a "NAME=value" may give a driver another compiler, or its compiler other flags.
static bool steers_drivers(const char *variable) {
    static const char *const families[] = {"POCL_", "OCL",    "CL_",     "AMD_OCL_", "RUSTICL_",
                                           "CLC_",  "CLOVER", "IGC_",    "NEO",      "CUDA_",
                                           "NV_",   "MESA_",  "GALLIVM", "LP_",      "LD_"};
    // prepare_drivers sets these, and they change no arithmetic.
    static const char *const harmless[] = {
        "POCL_CACHE_DIR=", "POCL_MAX_PTHREAD_COUNT=", "POCL_CPU_MAX_CU_COUNT="};
    bool steers = false;
    for (int i = 0; i < COUNT_OF(families); i++)
        steers |= strncmp(variable, families[i], strlen(families[i])) == 0;
    for (int i = 0; i < COUNT_OF(harmless); i++)
        steers &= strncmp(variable, harmless[i], strlen(harmless[i])) != 0;
    return steers;
}

static uint64_t identity_of(const device_facts *facts, cl_platform_id platform,
                            cl_device_id device) {
    char versions[2][1024]; // these name the compiler
    read_name(NULL, platform, CL_PLATFORM_VERSION, versions[0], sizeof versions[0]);
    read_name(device, NULL, CL_DEVICE_VERSION, versions[1], sizeof versions[1]);
    const opencl_options options = opencl_options_for(facts);
    const char *const names[] = {facts->name, facts->platform, facts->driver,
                                 versions[0], versions[1],     options.chars};
    uint64_t identity = digest_add(facts->type, &facts->vector_width, sizeof facts->vector_width);
    for (int i = 0; i < COUNT_OF(names); i++)
        identity = digest_add(identity, names[i], strlen(names[i]));
    for (const char *const *variable = os_variables(); *variable; variable++)
        identity += steers_drivers(*variable) ? digest_add(0, *variable, strlen(*variable)) : 0;
    return identity;
}

static device_facts read_facts(cl_platform_id platform, cl_device_id device) {
    const uint64_t type = read_number(device, CL_DEVICE_TYPE);
    device_facts facts = {
        // A simulator claims every type.
        .type = (type & CL_DEVICE_TYPE_CPU)   ? DEVICE_CPU
                : (type & CL_DEVICE_TYPE_GPU) ? DEVICE_GPU
                                              : DEVICE_OTHER,
        .compute_units = (int)read_number(device, CL_DEVICE_MAX_COMPUTE_UNITS),
        .clock_mhz = (int)read_number(device, CL_DEVICE_MAX_CLOCK_FREQUENCY),
        .vector_width = (int)read_number(device, CL_DEVICE_NATIVE_VECTOR_WIDTH_FLOAT),
        .shares_memory = read_number(device, CL_DEVICE_HOST_UNIFIED_MEMORY) != 0,
        .exact_division = (read_number(device, CL_DEVICE_SINGLE_FP_CONFIG) &
                           CL_FP_CORRECTLY_ROUNDED_DIVIDE_SQRT) != 0,
        .memory_bytes = read_number(device, CL_DEVICE_GLOBAL_MEM_SIZE),
        .buffer_bytes = read_number(device, CL_DEVICE_MAX_MEM_ALLOC_SIZE),
        .local_bytes = read_number(device, CL_DEVICE_LOCAL_MEM_SIZE),
        .constant_bytes = read_number(device, CL_DEVICE_MAX_CONSTANT_BUFFER_SIZE),
        .group_items = (size_t)read_number(device, CL_DEVICE_MAX_WORK_GROUP_SIZE),
    };
    read_name(device, NULL, CL_DEVICE_NAME, facts.name, sizeof facts.name);
    read_name(device, NULL, CL_DRIVER_VERSION, facts.driver, sizeof facts.driver);
    read_name(NULL, platform, CL_PLATFORM_NAME, facts.platform, sizeof facts.platform);
    facts.identity = identity_of(&facts, platform, device);
    return facts;
}

static void list_devices(device_list *list) {
    cl_platform_id platforms[MAX_DEVICES];
    cl_uint platform_count = 0;
    if (clGetPlatformIDs(MAX_DEVICES, platforms, &platform_count) != CL_SUCCESS)
        return;
    for (cl_uint platform = 0; platform < platform_count && platform < MAX_DEVICES; platform++) {
        cl_device_id devices[MAX_DEVICES];
        cl_uint count = 0;
        if (clGetDeviceIDs(platforms[platform], CL_DEVICE_TYPE_ALL, MAX_DEVICES, devices, &count) !=
            CL_SUCCESS)
            continue;
        for (cl_uint i = 0; i < count && list->count < MAX_DEVICES; i++) {
            if (!read_number(devices[i], CL_DEVICE_AVAILABLE) ||
                !read_number(devices[i], CL_DEVICE_COMPILER_AVAILABLE))
                continue;
            list->facts[list->count] = read_facts(platforms[platform], devices[i]);
            list->handles[list->count++] = devices[i];
        }
    }
}

stampede_status devices_find(device_list *list, int threads, stampede_error *error) {
    prepare_drivers(threads);
    list->count = 0;
    // The library stays loaded, for the calls that follow.
    if (os_custom.opencl_library && !os_library_open(os_custom.opencl_library))
        return FAILED(error,
                      "no OpenCL device was found, since %s is missing. %s, or pass --backend c.",
                      os_custom.opencl_library, os_custom.get_opencl);
    os_enter_driver(false);
    list_devices(list);
    os_leave_driver();

    if (list->count > 0)
        return STAMPEDE_OK;
    return FAILED(
        error, "no OpenCL device was found. %s, or pass --backend c.%s", os_custom.get_opencl,
        os_address_space_is_limited() ? " A driver may also fail to load under 'ulimit -v'." : "");
}

// Compute units cannot be compared between kinds of device, so the kind comes first.
static int rank_of(const device_facts *facts) {
    if (facts->type == DEVICE_GPU)
        return facts->shares_memory ? 2 : 3;
    return facts->type == DEVICE_CPU ? 1 : 0;
}

int devices_best(const device_list *list) {
    int best = 0;
    for (int device = 1; device < list->count; device++) {
        const device_facts *a = &list->facts[device];
        const device_facts *b = &list->facts[best];
        const bool faster =
            (int64_t)a->compute_units * a->clock_mhz > (int64_t)b->compute_units * b->clock_mhz;
        if (rank_of(a) > rank_of(b) || (rank_of(a) == rank_of(b) && faster))
            best = device;
    }
    return best;
}
