#!/bin/sh
# launch.sh RANKS COMMAND...: Open MPI on this machine alone, which may have fewer cores than ranks.
export OMPI_ALLOW_RUN_AS_ROOT=1 OMPI_ALLOW_RUN_AS_ROOT_CONFIRM=1 OMP_WAIT_POLICY=passive
# Open MPI does not free all that it allocates.
export ASAN_OPTIONS="${ASAN_OPTIONS:+$ASAN_OPTIONS:}detect_leaks=0"
exec mpirun --quiet --oversubscribe --bind-to none --mca mpi_yield_when_idle 1 --mca pml ob1 \
  --mca btl self,vader --mca btl_vader_single_copy_mechanism none -np "$@"
