/* An MPI program in which rank 2 has twice the work of the others. */
#include "touch.h"
#include <anypapi.h>
#include <mpi.h>

int main(int argc, char **argv)
{
    int rank = 0;

    MPI_Init(&argc, &argv);
    MPI_Comm_rank(MPI_COMM_WORLD, &rank);
    anypapi_region_begin("solve");
    touch_pages(rank == 2 ? 2000 : 1000);
    anypapi_region_end("solve");
    MPI_Finalize();
    return 0;
}
