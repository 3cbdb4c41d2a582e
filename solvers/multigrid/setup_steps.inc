// The formulas of the steps that build the hierarchy: interpolation that follows the operator, and Galerkin
// coarse operators, after Dendy's black box multigrid. Part of steps.inc.

// a / b, or zero unless b is positive.
template <class V>
GRIDSOLVE_INLINE V share(V a, V b) {
  return b > V{} ? a / b : V{};
}

// The conductances from the point (dx, dy) to its neighbours: to[1][2] leads east. to[1][1] is its leak.
template <class V>
struct Around {
  V to[3][3];

  GRIDSOLVE_INLINE V row(int j) const { return to[j][0] + to[j][1] + to[j][2]; }
  GRIDSOLVE_INLINE V column(int i) const { return to[0][i] + to[1][i] + to[2][i]; }
};

template <class H, class At>
GRIDSOLVE_INLINE Around<typename At::V> around(const Links<H>& links, At& at, int dx, int dy) {
  return {{{at(links.rising, dx - 1, dy - 1), at(links.north, dx, dy - 1), at(links.falling, dx, dy - 1)},
           {at(links.east, dx - 1, dy), at(links.leak, dx, dy), at(links.east, dx, dy)},
           {at(links.falling, dx - 1, dy), at(links.north, dx, dy), at(links.rising, dx, dy)}}};
}

template <class H, class At>
GRIDSOLVE_INLINE void apply(const Inspect<H>& step, At& at) {
  using V = typename At::V;
  const Star<V> u = at.star();
  const Coefficients<V> c = at.equation();
  const V scale = at.constant(step.scale), inverse = c.inverse_diagonal,
          no_peak = at.constant(Totals::kNoPeak);
  const V links = (c.west + c.east) + (c.south + c.north), diagonal = inverse > V{} ? links + c.leak : V{};
  const V net = residual(u, c) * scale, rounding = diagonal * (u.centre * scale);
  const V anchored = c.leak > V{} ? (c.rhs - c.leak * u.centre) * scale : V{};
  at.tally(kDefectSquares, inverse > V{} ? net * net : V{});
  at.tally(kNetDefect, inverse > V{} ? net : V{});
  at.tally(kAnchoring, inverse > V{} ? c.leak : links);
  at.tally(kExchange, magnitude(inverse > V{} ? anchored : net));
  at.tally(kHighest, inverse > V{} ? u.centre : no_peak);
  at.tally(kMinusLowest, inverse > V{} ? -u.centre : no_peak);
  at.tally(kShareX, larger(c.west, c.east) * inverse);
  at.tally(kShareY, larger(c.south, c.north) * inverse);
  at.tally(kRoundingSquares, rounding * rounding);
  at.tally(kLargestDiagonal, diagonal);
  at.tally(kLargestInverse, inverse);
}

template <class H, class At>
GRIDSOLVE_INLINE void apply(const Import<H>& step, At& at) {
  const auto c = at.equation();
  at.store(step.links.east, c.east);
  at.store(step.links.north, c.north);
  at.store(step.links.leak, c.leak);
  at.store(step.links.inverse, c.inverse_diagonal);
}

template <class H, class At>
GRIDSOLVE_INLINE void apply(const Anchor<H>& step, At& at) {
  using V = typename At::V;
  const Links<H>& links = step.links;
  const V inverse = at(links.inverse);
  const V west = at(links.east, -1, 0), east = at(links.east);
  const V south = at(links.north, 0, -1), north = at(links.north);
  const V held =
      (at(links.inverse, -1, 0) > V{} ? V{} : west) + (at(links.inverse, 1, 0) > V{} ? V{} : east) +
      (at(links.inverse, 0, -1) > V{} ? V{} : south) + (at(links.inverse, 0, 1) > V{} ? V{} : north);
  at.store(links.leak, inverse > V{} ? at(links.leak) + held : V{});
}

template <class H, class At>
GRIDSOLVE_INLINE void apply(const Detach<H>& step, At& at) {
  using V = typename At::V;
  const Links<H>& links = step.links;
  const V east = at(links.inverse, 1, 0) > V{} ? at(links.east) : V{};
  const V north = at(links.inverse, 0, 1) > V{} ? at(links.north) : V{};
  at.store(links.east, at(links.inverse) > V{} ? east : V{});
  at.store(links.north, at(links.inverse) > V{} ? north : V{});
}

// The stencil is collapsed onto the line through the two coarse points. A leak that they have too, as along
// an edge, lowers all three alike, so only the excess counts.
template <class H, class At>
GRIDSOLVE_INLINE void apply(const Weigh<H>& step, At& at) {
  using V = typename At::V;
  const Links<H>& links = step.links;
  const int dx = step.along_x ? 1 : 0, dy = 1 - dx;
  const Around<V> g = around(links, at, 0, 0);
  const V before = larger(step.along_x ? g.column(0) : g.row(0), V{});
  const V after = larger(step.along_x ? g.column(2) : g.row(2), V{});
  const V common = share(before * (at(links.leak, -dx, -dy) * at(links.inverse, -dx, -dy)) +
                             after * (at(links.leak, dx, dy) * at(links.inverse, dx, dy)),
                         before + after);
  const V excess = larger(at(links.leak) - share(larger(common, V{}), at(links.inverse)), V{});
  const V total = before + after + excess;
  at.store(step.weights.before, share(before, total));
  at.store(step.weights.after, share(after, total));
  at.store(step.ground, total > V{} ? excess / total : at.constant(1));
}

// A value as a mixture of those at a cell's corners (x fastest) and of the ground, which is held at zero.
template <class V>
struct Mixture {
  static constexpr int kGround = 4, kParts = 5;
  V of[kParts];
};

// The conductances among a cell's corners and the ground. They are built from differences of weights, so that
// a strong link between points that move together adds nothing, even in single precision.
template <class V>
struct CellNetwork {
  static constexpr int kParts = Mixture<V>::kParts;
  V between[kParts][kParts] = {};

  GRIDSOLVE_INLINE void add(V conductance, const Mixture<V>& from, const Mixture<V>& to) {
    GRIDSOLVE_UNROLL
    for (int a = 0; a < kParts; ++a) {
      const V flow = conductance * (from.of[a] - to.of[a]);
      GRIDSOLVE_UNROLL
      for (int b = a + 1; b < kParts; ++b) between[a][b] += flow * (to.of[b] - from.of[b]);
    }
  }
};

template <class H, class At>
GRIDSOLVE_INLINE Mixture<typename At::V> mixture_between(const Project<H>& step, At& at, int dx, int dy,
                                                         int before, int after) {
  Mixture<typename At::V> mixture{};
  mixture.of[before] = at(step.weights.before, dx, dy);
  mixture.of[after] = at(step.weights.after, dx, dy);
  mixture.of[mixture.kGround] = at(step.ground, dx, dy);
  return mixture;
}

template <class H, class At>
GRIDSOLVE_INLINE void apply(const Project<H>& step, At& at) {
  using V = typename At::V;
  constexpr int kGround = Mixture<V>::kGround;
  const Links<H>& links = step.links;
  const bool wide = step.width == 2, tall = step.height == 2;

  // In a cell of one interval, the far side takes the place of the middle.
  Mixture<V> p[3][3] = {}, ground{};
  p[0][0].of[0] = p[0][2].of[1] = p[2][0].of[2] = p[2][2].of[3] = ground.of[kGround] = at.constant(1);
  p[0][1] = wide ? mixture_between(step, at, 1, 0, 0, 1) : p[0][2];
  p[2][1] = wide ? mixture_between(step, at, 1, step.height, 2, 3) : p[2][2];
  p[1][0] = tall ? mixture_between(step, at, 0, 1, 0, 2) : p[2][0];
  p[1][2] = tall ? mixture_between(step, at, step.width, 1, 1, 3) : p[2][2];
  if (wide && tall) {
    const Around<V> g = around(links, at, 1, 1);
    GRIDSOLVE_UNROLL
    for (int a = 0; a <= kGround; ++a) {
      V sum = g.to[1][1] * ground.of[a];
      GRIDSOLVE_UNROLL
      for (int k = 0; k < 9; ++k) {
        if (k != 4) sum += g.to[k / 3][k % 3] * p[k / 3][k % 3].of[a];
      }
      p[1][1].of[a] = sum * at(links.inverse, 1, 1);
    }
  } else {
    p[1][1] = wide ? p[2][1] : p[1][2];
  }

  CellNetwork<V> cell;
  for (int j = 0; j < step.height; ++j) {
    for (int i = 0; i < step.width; ++i) {
      cell.add(at(links.east, i, j), p[j][i], p[j][i + 1]);
      cell.add(at(links.north, i, j), p[j][i], p[j + 1][i]);
      cell.add(at(links.rising, i, j), p[j][i], p[j + 1][i + 1]);
      cell.add(at(links.falling, i, j), p[j][i + 1], p[j + 1][i]);
      cell.add(at(links.leak, i, j), p[j][i], ground);
    }
  }
  at.store_coarse(step.parts.bottom, cell.between[0][1]);
  at.store_coarse(step.parts.top, cell.between[2][3]);
  at.store_coarse(step.parts.left, cell.between[0][2]);
  at.store_coarse(step.parts.right, cell.between[1][3]);
  at.store_coarse(step.rising, cell.between[0][3]);
  at.store_coarse(step.falling, cell.between[1][2]);
  GRIDSOLVE_UNROLL
  for (int a = 0; a < kGround; ++a) at.store_coarse(step.parts.leak[a], cell.between[a][kGround]);
}

// Around a ring of one point, a link leads back to where it began and carries nothing.
template <class H, class At>
GRIDSOLVE_INLINE void apply(const Assemble<H>& step, At& at) {
  using V = typename At::V;
  const CellParts<H>& parts = step.parts;
  const Extent size = step.links.east.topology.extent();
  at.store(step.links.east, size.nx > 1 ? at(parts.bottom) + at(parts.top, 0, -1) : V{});
  at.store(step.links.north, size.ny > 1 ? at(parts.left) + at(parts.right, -1, 0) : V{});
  at.store(step.links.leak, (at(parts.leak[0]) + at(parts.leak[1], -1, 0)) +
                                (at(parts.leak[2], 0, -1) + at(parts.leak[3], -1, -1)));
}

template <class H, class At>
GRIDSOLVE_INLINE void apply(const Invert<H>& step, At& at) {
  const auto g = around(step.links, at, 0, 0);
  at.store(step.links.inverse, share(at.constant(1), g.row(0) + g.row(1) + g.row(2)));
}
