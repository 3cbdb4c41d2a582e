// hypre's fastest solver for each kind of conductivity, to a relative residual of 1e-8. Ranks split the rows.
// Its set-up and solve are timed, the second time round, and the assembly of its matrix is not.
#include <HYPRE.h>
#include <HYPRE_parcsr_ls.h>
#include <HYPRE_struct_ls.h>
#include <mpi.h>

#include <array>
#include <numeric>

#include "peer.hpp"

namespace {

constexpr double kTolerance = 1e-8;
constexpr int kMaxIterations = 200;
// Centre, west, south, east, north. Symmetric storage keeps the first three.
constexpr int kDx[] = {0, -1, 0, 1, 0}, kDy[] = {0, 0, -1, 0, 1};

// The inner nodes, counted from 0, and the rows of them that this rank owns.
struct Unknowns {
  Unknowns(const Peer& peer, int rank, int ranks)
      : nx(peer.nx - 2),
        ny(peer.ny - 2),
        y0(ny * rank / ranks),
        y1(ny * (rank + 1) / ranks),
        stride(peer.stride),
        k(peer.read("conductivity")),
        f(peer.read("source")),
        u(peer.new_grid()) {}

  long at(int x, int y) const { return (y + 1) * stride + x + 1; }

  std::array<double, 5> stencil(int x, int y) const {
    std::array<double, 5> entries{};
    for (int e = 1; e < 5; ++e) {
      const int i = x + kDx[e], j = y + kDy[e];
      const double face = k == nullptr ? 1 : 2 / (1 / k[at(x, y)] + 1 / k[at(i, j)]);
      entries[0] += face;
      entries[e] = 0 <= i && i < nx && 0 <= j && j < ny ? -face : 0;
    }
    return entries;
  }

  int nx, ny, y0, y1;
  long stride;
  double *k, *f, *u;
};

// `solve` returns the time at which it had the answer.
double second_run(auto solve) {
  solve();
  MPI_Barrier(MPI_COMM_WORLD);
  const double start = MPI_Wtime();
  return solve() - start;
}

// Uniform k: PFMG alone, on constant off-diagonal entries. Otherwise PFMG inside CG, on symmetric storage.
double solve_structured(const Unknowns& grid) {
  const bool uniform = grid.k == nullptr;
  const int entry_count = uniform ? 5 : 3, varying = uniform ? 1 : 3;
  int low[] = {0, grid.y0}, high[] = {grid.nx - 1, grid.y1 - 1}, entries[] = {0, 1, 2, 3, 4};
  HYPRE_StructGrid boxes;
  HYPRE_StructGridCreate(MPI_COMM_WORLD, 2, &boxes);
  HYPRE_StructGridSetExtents(boxes, low, high);
  HYPRE_StructGridAssemble(boxes);
  HYPRE_StructStencil shape;
  HYPRE_StructStencilCreate(2, entry_count, &shape);
  for (int e = 0; e < entry_count; ++e)
    HYPRE_StructStencilSetElement(shape, e, std::array{kDx[e], kDy[e]}.data());

  HYPRE_StructMatrix a;
  HYPRE_StructMatrixCreate(MPI_COMM_WORLD, boxes, shape, &a);
  HYPRE_StructMatrixSetSymmetric(a, uniform ? 0 : 1);
  if (uniform) HYPRE_StructMatrixSetConstantEntries(a, 4, entries + 1);
  HYPRE_StructMatrixInitialize(a);
  if (uniform)
    HYPRE_StructMatrixSetConstantValues(a, 4, entries + 1, std::array{-1.0, -1.0, -1.0, -1.0}.data());
  HYPRE_StructVector b, u;
  for (auto* vector : {&b, &u})
    HYPRE_StructVectorCreate(MPI_COMM_WORLD, boxes, vector), HYPRE_StructVectorInitialize(*vector);
  std::vector<double> row(varying * grid.nx);
  for (int y = grid.y0; y < grid.y1; ++y) {
    for (int x = 0; x < grid.nx; ++x) std::copy_n(grid.stencil(x, y).begin(), varying, &row[varying * x]);
    low[1] = high[1] = y;
    HYPRE_StructMatrixSetBoxValues(a, low, high, varying, entries, row.data());
    HYPRE_StructVectorSetBoxValues(b, low, high, grid.f + grid.at(0, y));
  }
  HYPRE_StructMatrixAssemble(a), HYPRE_StructVectorAssemble(b), HYPRE_StructVectorAssemble(u);

  const double seconds = second_run([&] {
    HYPRE_StructVectorSetConstantValues(u, 0);
    HYPRE_StructSolver pfmg, cg;
    HYPRE_StructPFMGCreate(MPI_COMM_WORLD, &pfmg), HYPRE_StructPCGCreate(MPI_COMM_WORLD, &cg);
    HYPRE_StructPFMGSetMaxIter(pfmg, uniform ? kMaxIterations : 1),
        HYPRE_StructPFMGSetTol(pfmg, uniform ? kTolerance : 0);
    HYPRE_StructPFMGSetRelaxType(pfmg, uniform ? 3 : 2), HYPRE_StructPFMGSetRAPType(pfmg, 1);
    HYPRE_StructPFMGSetZeroGuess(pfmg);
    if (uniform) {
      HYPRE_StructPFMGSetup(pfmg, a, b, u), HYPRE_StructPFMGSolve(pfmg, a, b, u);
    } else {
      HYPRE_StructPCGSetTol(cg, kTolerance), HYPRE_StructPCGSetTwoNorm(cg, 1),
          HYPRE_StructPCGSetMaxIter(cg, kMaxIterations);
      HYPRE_StructPCGSetPrecond(cg, HYPRE_StructPFMGSolve, HYPRE_StructPFMGSetup, pfmg);
      HYPRE_StructPCGSetup(cg, a, b, u), HYPRE_StructPCGSolve(cg, a, b, u);
    }
    const double end = MPI_Wtime();
    HYPRE_StructPCGDestroy(cg), HYPRE_StructPFMGDestroy(pfmg);
    return end;
  });
  for (int y = grid.y0; y < grid.y1; ++y) {
    low[1] = high[1] = y;
    HYPRE_StructVectorGetBoxValues(u, low, high, grid.u + grid.at(0, y));
  }
  return seconds;
}

// BoomerAMG inside CG.
double solve_algebraic(const Unknowns& grid, int aggressive_levels) {
  const int first = grid.y0 * grid.nx, last = grid.y1 * grid.nx - 1;
  HYPRE_IJMatrix matrix;
  HYPRE_IJMatrixCreate(MPI_COMM_WORLD, first, last, first, last, &matrix);
  HYPRE_IJMatrixSetObjectType(matrix, HYPRE_PARCSR);
  HYPRE_IJMatrixSetRowSizes(matrix, std::vector<int>(last - first + 1, 5).data());
  HYPRE_IJMatrixInitialize(matrix);
  HYPRE_IJVector rhs, solution;
  for (auto* vector : {&rhs, &solution}) {
    HYPRE_IJVectorCreate(MPI_COMM_WORLD, first, last, vector);
    HYPRE_IJVectorSetObjectType(*vector, HYPRE_PARCSR), HYPRE_IJVectorInitialize(*vector);
  }
  for (int p = first; p <= last; ++p) {
    std::array<double, 5> entries = grid.stencil(p % grid.nx, p / grid.nx);
    int columns[5], count = 0;
    for (int e = 0; e < 5; ++e) {
      if (entries[e] != 0) columns[count] = p + kDy[e] * grid.nx + kDx[e], entries[count++] = entries[e];
    }
    HYPRE_IJMatrixSetValues(matrix, 1, &count, &p, columns, entries.data());
    HYPRE_IJVectorSetValues(rhs, 1, &p, grid.f + grid.at(p % grid.nx, p / grid.nx));
  }
  HYPRE_IJMatrixAssemble(matrix), HYPRE_IJVectorAssemble(rhs), HYPRE_IJVectorAssemble(solution);
  HYPRE_ParCSRMatrix a;
  HYPRE_ParVector b, u;
  HYPRE_IJMatrixGetObject(matrix, reinterpret_cast<void**>(&a));
  HYPRE_IJVectorGetObject(rhs, reinterpret_cast<void**>(&b));
  HYPRE_IJVectorGetObject(solution, reinterpret_cast<void**>(&u));

  const double seconds = second_run([&] {
    HYPRE_ParVectorSetConstantValues(u, 0);
    HYPRE_Solver amg, cg;
    HYPRE_BoomerAMGCreate(&amg), HYPRE_ParCSRPCGCreate(MPI_COMM_WORLD, &cg);
    HYPRE_BoomerAMGSetMaxIter(amg, 1), HYPRE_BoomerAMGSetTol(amg, 0);
    HYPRE_BoomerAMGSetAggNumLevels(amg, aggressive_levels), HYPRE_BoomerAMGSetKeepTranspose(amg, 1);
    HYPRE_ParCSRPCGSetTol(cg, kTolerance), HYPRE_ParCSRPCGSetTwoNorm(cg, 1),
        HYPRE_ParCSRPCGSetMaxIter(cg, kMaxIterations);
    HYPRE_ParCSRPCGSetPrecond(cg, HYPRE_BoomerAMGSolve, HYPRE_BoomerAMGSetup, amg);
    HYPRE_ParCSRPCGSetup(cg, a, b, u), HYPRE_ParCSRPCGSolve(cg, a, b, u);
    const double end = MPI_Wtime();
    HYPRE_ParCSRPCGDestroy(cg), HYPRE_BoomerAMGDestroy(amg);
    return end;
  });
  std::vector<int> row(grid.nx);
  for (int y = grid.y0; y < grid.y1; ++y) {
    std::iota(row.begin(), row.end(), y * grid.nx);
    HYPRE_IJVectorGetValues(solution, grid.nx, row.data(), grid.u + grid.at(0, y));
  }
  return seconds;
}

}  // namespace

int main(int argc, char** argv) {  // NOLINT(bugprone-exception-escape)
  MPI_Init(&argc, &argv), HYPRE_Init();
  int rank = 0, ranks = 0;
  MPI_Comm_rank(MPI_COMM_WORLD, &rank), MPI_Comm_size(MPI_COMM_WORLD, &ranks);
  const Peer peer(argc, argv);
  const Unknowns grid(peer, rank, ranks);
  const double seconds =
      peer.has("aggressive") ? solve_algebraic(grid, peer.number("aggressive")) : solve_structured(grid);
  MPI_Allreduce(MPI_IN_PLACE, grid.u, peer.stride * peer.ny, MPI_DOUBLE, MPI_SUM, MPI_COMM_WORLD);
  if (rank == 0) peer.write(grid.u), std::printf("%g\n", seconds);
  HYPRE_Finalize(), MPI_Finalize();
}
