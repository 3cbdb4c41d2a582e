#include "solvers/multigrid/algebraic/schedule.hpp"

#include <algorithm>
#include <array>
#include <bit>
#include <bitset>

#include "solvers/system.hpp"

namespace gridsolve::algebraic {
namespace {

constexpr unsigned kMaxChunks = 256, kColumnGroups = 1024;
constexpr int kSmallestChunkShift = 11;

// The least shift that puts `count` things into `groups` groups.
int shift_for(Point count, unsigned groups) { return static_cast<int>(std::bit_width(count / groups)); }

}  // namespace

Schedule::Schedule(const SparseRows& rows, Point columns, Own own)
    : rows_(rows.size()), shift_(std::max(kSmallestChunkShift, shift_for(rows_, kMaxChunks))) {
  const Index chunks = ceil_div(rows_, Index{1} << shift_);
  const int column_shift = shift_for(columns, kColumnGroups);
  std::vector<std::bitset<kColumnGroups>> reach(chunks), taken;
  parallel_for(chunks, [&](Index chunk) {
    std::array<bool, kColumnGroups> reached{};
    for (Point row = chunk << shift_; row < lesser(rows_, (chunk + 1) << shift_); ++row) {
      if (own == Own::kColumn) reached[row >> column_shift] = true;
      for (const Entry entry : rows.walk(row)) reached[entry.column >> column_shift] = true;
    }
    for (unsigned group = 0; group < kColumnGroups; ++group) reach[chunk][group] = reached[group];
  });
  for (Point chunk = 0; chunk < chunks; ++chunk) {
    std::size_t round = 0;
    while (round < taken.size() && (taken[round] & reach[chunk]).any()) ++round;
    if (round == taken.size()) {
      taken.emplace_back();
      rounds_.emplace_back();
    }
    taken[round] |= reach[chunk];
    rounds_[round].push_back(chunk);
    round_of_.push_back(static_cast<int>(round));
  }
}

void Schedule::run(const std::vector<Point>& round, const Work& work) const {
  parallel_for(std::ssize(round),
               [&](Index k) { work(round[k] << shift_, lesser(rows_, (Index{round[k]} + 1) << shift_)); });
}

void Schedule::forwards(const Work& work) const {
  for (const auto& round : rounds_) run(round, work);
}

void Schedule::backwards(const Work& work) const {
  std::for_each(rounds_.rbegin(), rounds_.rend(), [&](const auto& round) { run(round, work); });
}

}  // namespace gridsolve::algebraic
