// Cuts the grid into pieces of strips, and launches a warp for each.
#include <algorithm>
#include <map>

#include "solvers/cuda/strip.cuh"

namespace gridsolve::cuda {
namespace {

template <class T, Form kForm>
__global__ void __launch_bounds__(kWarp, 1)
    stream_kernel(const __grid_constant__ Equations<T> equations, const __grid_constant__ StageList list,
                  const __grid_constant__ Checks checks, const Rect* pieces, const T* from, T* to) {
  Strip<T, kForm>(equations, list, checks, pieces[blockIdx.x]).run(from, to);
}

// Pieces that take about as long as each other, and fill a whole number of rounds of `warps` resident warps.
std::vector<Rect> cut_into_pieces(const Topology& topology, Form form, Index strip_width, int stages,
                                  Index warps) {
  // A strip along the rim takes its points one by one: this many times the instructions, roughly.
  constexpr Index kRimCost = 8;
  const auto [nx, ny] = topology.extent();
  const Index width = strip_width - 2 * stages;
  std::vector<Index> rim, inner;
  for (Index x = 0; x < nx; x += width) {
    (regular(topology.x, form, x - stages, x + width + stages - 1) ? inner : rim).push_back(x);
  }
  // Tall pieces waste less on their overlap, and short ones leave less idle at the end.
  const Index tallest = 32 * stages, shortest = 2 * stages,
              cost = std::ssize(inner) + kRimCost * std::ssize(rim);
  const Index rounds = ceil_div(cost * ceil_div(ny, tallest), warps);
  const Index height = greater(ceil_div(ny, rounds * warps / cost), shortest);

  std::vector<Rect> pieces;
  const auto cut = [&](const std::vector<Index>& strips, Index rows) {
    for (Index y = 0; y < topology.y.size; y += rows) {
      for (const Index x : strips)
        pieces.push_back(intersect({x, y, x + width, y + rows}, whole(topology.extent())));
    }
  };
  cut(rim, greater(height / kRimCost, shortest));
  cut(inner, height);
  return pieces;
}

template <class T, Form kForm>
class StreamKernel final : public StageKernel<T> {
  using Shape = StripShape<T, kForm>;

 public:
  StreamKernel(const Gpu& gpu, const Equations<T>& equations) : gpu_(gpu), equations_(equations) {
    while (shape(most_stages_, true).shared_bytes > gpu.shared_bytes_per_block) --most_stages_;
    allow_shared_memory(stream_kernel<T, kForm>, gpu);
  }

  int most_stages() const override { return most_stages_; }
  Index slots(int stages) override { return pieces(stages).size(); }
  Facts facts(int stages) const override {
    return kernel_facts("stream", stream_kernel<T, kForm>, shape(stages, false), gpu_);
  }

  void run(std::span<const Stage> stages, const Checks& checks, const T* from, T* to) override {
    const auto checked = [](Stage stage) { return stage.check != Stage::kUnchecked; };
    const auto special = [&](Stage stage) { return checked(stage) || stage.colour > 1; };
    StageList list{static_cast<int>(stages.size()),
                   static_cast<int>(std::find_if(stages.begin(), stages.end(), special) - stages.begin()),
                   std::any_of(stages.begin(), stages.end(), checked),
                   {}};
    std::copy(stages.begin(), stages.end(), list.stages);
    const DeviceArray<Rect>& work = pieces(list.count);
    launch(stream_kernel<T, kForm>, work.size(), shape(list.count, list.checked), equations_, list, checks,
           work.data(), from, to);
  }

 private:
  LaunchShape shape(int stages, bool checked) const {
    return {{kWarp, 1}, Shape::shared_bytes(stages, plane_count(equations_.op), checked)};
  }

  const DeviceArray<Rect>& pieces(int stages) {
    DeviceArray<Rect>& known = pieces_[stages];
    if (known.size() == 0) {
      const Index warps =
          gpu_.multiprocessors * resident_blocks(stream_kernel<T, kForm>, shape(stages, false));
      known = DeviceArray(cut_into_pieces(equations_.op.topology, kForm, Shape::kWidth, stages, warps));
    }
    return known;
  }

  Gpu gpu_;
  Equations<T> equations_;
  int most_stages_ = Shape::kMostStages;
  std::map<int, DeviceArray<Rect>> pieces_;  // by the number of stages
};

}  // namespace

template <class T>
std::unique_ptr<StageKernel<T>> make_stream_kernel(const Gpu& gpu, const Equations<T>& equations) {
  return with_form(equations.form, [&](auto form) -> std::unique_ptr<StageKernel<T>> {
    return std::make_unique<StreamKernel<T, decltype(form)::value>>(gpu, equations);
  });
}

template std::unique_ptr<StageKernel<float>> make_stream_kernel(const Gpu&, const Equations<float>&);
template std::unique_ptr<StageKernel<double>> make_stream_kernel(const Gpu&, const Equations<double>&);

}  // namespace gridsolve::cuda
