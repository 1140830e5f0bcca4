#include "host/cli/launcher.h"

#include <limits.h>
#include <stdlib.h>
#include <string.h>

#include "host/base/os.h"
#include "host/engine/workers/ranks.h"

static int number_in(const char *variable, int otherwise) {
    const char *value = getenv(variable);
    int64_t number;
    return value && parse_integer(value, &number) && number >= 0 && number <= INT_MAX ? (int)number
                                                                                      : otherwise;
}

// A batch script's own shell has Slurm's count of the job's tasks, but not that of a step's.
static stampede_ranks launched(void) {
    static const char *const variables[][2] = {{"OMPI_COMM_WORLD_RANK", "OMPI_COMM_WORLD_SIZE"},
                                               {"PMI_RANK", "PMI_SIZE"},
                                               {"SLURM_PROCID", "SLURM_STEP_NUM_TASKS"}};
    for (int i = 0; number_in("STAMPEDE_MPI", 1) != 0 && i < COUNT_OF(variables); i++) {
        if (getenv(variables[i][1]))
            return (stampede_ranks){number_in(variables[i][0], 0), number_in(variables[i][1], 0)};
    }
    return (stampede_ranks){0};
}

#ifdef STAMPEDE_HAS_MPI

#include <mpi.h>

enum {
    PIECE_BYTES = 1 << 30, // MPI counts in ints
    MEETING_BYTES = 16,
};

// After so long a rank sleeps between looks, and leaves its core to whoever it is waiting for.
#define EAGER_SECONDS 0.0005

static int rank_count;
static int *counts, *offsets;

static void wait_gently(MPI_Request *request) {
    const double start = os_seconds();
    for (int done = 0; MPI_Test(request, &done, MPI_STATUS_IGNORE), !done;) {
        if (os_seconds() - start > EAGER_SECONDS)
            os_sleep(50e-6);
    }
}

static void gather_in_pieces(char *bytes, const size_t *sizes) {
    for (int rank = 0; rank < rank_count; rank++) {
        for (size_t left = sizes[rank], piece; left > 0; left -= piece, bytes += piece) {
            piece = left < PIECE_BYTES ? left : PIECE_BYTES;
            MPI_Bcast(bytes, (int)piece, MPI_BYTE, rank, MPI_COMM_WORLD);
        }
    }
}

// MPI ends the whole job if an exchange fails. The waiting is done in the small exchanges, since a
// meeting comes before each large one.
static void gather(void *bytes, const size_t *sizes, void *context) {
    (void)context;
    size_t total = 0;
    for (int rank = 0; rank < rank_count && total <= PIECE_BYTES; total += sizes[rank++]) {
        counts[rank] = (int)(sizes[rank] % ((size_t)PIECE_BYTES + 1));
        offsets[rank] = (int)total;
    }
    if (total > PIECE_BYTES) {
        gather_in_pieces(bytes, sizes);
    } else if (total > (size_t)rank_count * MEETING_BYTES) {
        MPI_Allgatherv(MPI_IN_PLACE, 0, MPI_BYTE, bytes, counts, offsets, MPI_BYTE, MPI_COMM_WORLD);
    } else {
        MPI_Request request;
        MPI_Iallgatherv(MPI_IN_PLACE, 0, MPI_BYTE, bytes, counts, offsets, MPI_BYTE, MPI_COMM_WORLD,
                        &request);
        wait_gently(&request); // NOLINT(clang-analyzer-optin.mpi.MPI-Checker): MPI_Test ends it.
    }
}

static stampede_status join(stampede_ranks *ranks, stampede_error *error) {
    int offered, rank;
    if (MPI_Init_thread(NULL, NULL, MPI_THREAD_FUNNELED, &offered) != MPI_SUCCESS)
        return FAILED(error, "MPI did not start. Try another program under the same launcher.");
    MPI_Comm_size(MPI_COMM_WORLD, &rank_count);
    MPI_Comm_rank(MPI_COMM_WORLD, &rank);
    if (rank_count != ranks->count)
        return FAILED(
            error,
            "%d processes were started, and MPI joins %d of them. Use the mpirun of the MPI "
            "that Stampede was built with, or srun --mpi=pmix. For separate runs, set "
            "STAMPEDE_MPI=0.",
            ranks->count, rank_count);
    *ranks = (stampede_ranks){rank, rank_count, gather};
    counts = calloc(2 * (size_t)rank_count, sizeof *counts);
    if (!counts)
        MPI_Abort(MPI_COMM_WORLD, STAMPEDE_FAILED); // the others cannot be told
    offsets = counts + rank_count;
    return STAMPEDE_OK;
}

void launcher_leave(void) {
    if (rank_count > 0)
        MPI_Finalize();
    free(counts);
}

#else

static stampede_status join(stampede_ranks *ranks, stampede_error *error) {
    return FAILED(
        error,
        "%d processes were started, and this Stampede was built without MPI. %s. For separate "
        "runs, set STAMPEDE_MPI=0.",
        ranks->count, os_custom.get_mpi);
}

void launcher_leave(void) {
}

#endif

stampede_status launcher_join(stampede_ranks *ranks, stampede_error *error) {
    *ranks = launched();
    if (ranks->count > 1)
        return join(ranks, error);
    *ranks = (stampede_ranks){0};
    return STAMPEDE_OK;
}

stampede_status launcher_agree(const stampede_ranks *ranks, stampede_status status,
                               stampede_error *error) {
    if (ranks->count <= 1)
        return status;
    rank_group group = {0};
    const stampede_status opened = ranks_open(&group, ranks, error);
    status = opened == STAMPEDE_OK ? ranks_settle(&group, status, error) : opened;
    ranks_close(&group);
    return status;
}
