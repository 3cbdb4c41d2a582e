#include "io/result/checkpoint.hpp"

#include <algorithm>
#include <cmath>

#include "io/hdf5/read.hpp"
#include "io/hdf5/slab.hpp"
#include "io/result/format.hpp"
#include "solvers/errors.hpp"
#include "solvers/scratch.hpp"

namespace gridsolve {

Checkpoint::Checkpoint(const std::filesystem::path& path)
    : path_(path), file_(open_result(path)), inputs_(read_attributes(file_, "inputs")) {
  Facts root = read_attributes(file_, "/");
  const auto* config = std::get_if<std::string>(&root["config"]);
  const auto* status = std::get_if<std::string>(&root["status"]);
  const auto* iterations = std::get_if<Index>(&root["iterations"]);
  const auto* known = std::ranges::find(kStatusNames, status != nullptr ? *status : "");
  if (config == nullptr || known == kStatusNames.end() || iterations == nullptr || *iterations < 0) {
    refuse("its config, status or iterations attribute is missing or damaged");
  }
  if (!has_object(file_, "u")) refuse("it has no /u, as it was written with --no-field");
  config_ = *config;
  outcome_.status = static_cast<Status>(known - kStatusNames.begin());
  outcome_.iterations = *iterations;
  read_history();
}

void Checkpoint::restore(Extent grid, const FieldReader& read, const FieldWriter& write) const {
  if (dataset_shape(file_, "u") != std::vector{grid.ny, grid.nx}) refuse("/u does not have the grid's shape");
  const std::vector<Rect> pieces = chunks_of(whole(grid));
  parallel_for(std::ssize(pieces), [&](Index piece) {
    const Rect area = pieces[piece];
    Scratch saved(area.count()), values(area.count());
    {
      const auto lock = lock_hdf5();
      const Handle dataset(H5Dopen2(file_, "u", H5P_DEFAULT));
      const Slab slab(dataset, area);
      if (H5Dread(dataset, H5T_NATIVE_DOUBLE, slab.memory, slab.file, H5P_DEFAULT, saved.data()) < 0) {
        refuse("/u is damaged (" + hdf5_failure() + ")");
      }
    }
    read(area, values.data());
    for (Index p = 0; p < area.count(); ++p) values[p] = std::isnan(saved[p]) ? values[p] : saved[p];
    write(area, values.data());
  });
}

void Checkpoint::refuse(const std::string& why) const {
  throw InputError(path_.string() + ": cannot be resumed: " + why);
}

void Checkpoint::read_history() {
  const auto series = [&](const std::string& name) {
    const std::vector<Index> shape = dataset_shape(file_, "history/" + name);
    if (shape.size() != 1 || shape[0] > outcome_.iterations + 1) refuse("/history is damaged");
    return read_dataset(file_, "history/" + name);
  };
  const std::vector<double> iteration = series("iteration"), norm = series("norm"),
                            seconds = series("seconds");
  if (norm.size() != iteration.size() || seconds.size() != iteration.size()) refuse("/history is damaged");
  if (!norm.empty() && !std::isfinite(norm.back())) refuse("its iteration diverged");
  for (std::size_t i = 0; i < iteration.size(); ++i) {
    outcome_.history.push_back({std::llround(iteration[i]), norm[i], seconds[i]});
  }
}

}  // namespace gridsolve
