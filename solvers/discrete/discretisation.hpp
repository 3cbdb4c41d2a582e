#pragma once

#include <memory>

#include "solvers/problem.hpp"
#include "solvers/system.hpp"

namespace gridsolve {

class Medium;
struct Overview;

// The finite-volume equations of a problem. Throws InputError, naming the place, for one that has no answer.
// Fields are checked as they are sampled, so assemble() throws it too.
class Discretisation final : public System {
 public:
  explicit Discretisation(Problem problem);
  ~Discretisation() override;

  const Problem& problem() const;

  Topology topology() const override;
  std::optional<Interior> interior() const override;
  double assemble(Rect area, const Planes& planes) const override;
  Index free_points() const override;
  bool singular() const override;

  const Medium& medium() const { return *medium_; }
  const Overview& overview() const { return *overview_; }

 private:
  std::unique_ptr<const Medium> medium_;
  std::unique_ptr<const Overview> overview_;
};

// What can be told of a problem without sampling it, so that memory is checked before any is taken.
struct Outline {
  Topology topology;
  std::optional<Interior> interior;  // only its presence and rhs_varies count
  double bytes;                      // what a Discretisation of it holds, if its regions have simple shapes
};

Outline outline_of(const Problem& problem);

}  // namespace gridsolve
