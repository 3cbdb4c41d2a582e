#include "io/expression/functions.hpp"

#include <algorithm>
#include <cmath>
#include <functional>

namespace gridsolve {
namespace {

// Calls use(value_at) for row j. A row of one entry gets a loop of its own, so that both vectorise.
template <class Use>
void with_row(const Operand& operand, Index j, Use use) {
  const double* row = operand.row(j);
  if (operand.shape.nx > 1) return use([row](Index i) { return row[i]; });
  use([value = *row](Index) { return value; });
}

template <class Value>
void fill_row(Operand& out, Index j, Value value) {
  const Index nx = out.shape.nx;
  double* row = out.values.data() + j * nx;
  for (Index i = 0; i < nx; ++i) row[i] = value(i);
}

template <class Operation>
void combine(const Operand& left, const Operand& right, Operand& out, Operation operation) {
  for (Index j = 0; j < out.shape.ny; ++j) {
    with_row(left, j, [&](auto a) {
      with_row(right, j, [&](auto b) { fill_row(out, j, [=](Index i) { return operation(a(i), b(i)); }); });
    });
  }
}

template <class Operation>
constexpr Function unary(const char* name, Operation) {
  return {name, 1, [](Operands in, Operand& out) {
            std::transform(in[0].row(0), in[0].row(0) + out.shape.count(), out.values.data(), Operation{});
          }};
}

template <class Operation>
constexpr Function binary(const char* name, Operation) {
  return {name, 2, [](Operands in, Operand& out) { combine(in[0], in[1], out, Operation{}); }};
}

template <class Test>
constexpr Function test(const char* name, Test) {
  return binary(name, [](double a, double b) { return Test{}(a, b) ? 1.0 : 0.0; });
}

template <class Operation>
void fold(Operands in, Operand& out) {
  if (in.size() == 1) std::copy_n(in[0].row(0), out.shape.count(), out.values.data());
  for (std::size_t next = 1; next < in.size(); ++next)
    combine(next == 1 ? in[0] : out, in[next], out, Operation{});
}

template <class Operation>
constexpr Function folding(const char* name, Operation) {
  return {name, Function::kAnyNumber, fold<Operation>};
}

void average(Operands in, Operand& out) {
  fold<std::plus<>>(in, out);
  for (Index p = 0; p < out.shape.count(); ++p) out.values[p] /= static_cast<double>(in.size());
}

void choose(Operands in, Operand& out) {
  for (Index j = 0; j < out.shape.ny; ++j) {
    with_row(in[0], j, [&](auto condition) {
      with_row(in[1], j, [&](auto yes) {
        with_row(in[2], j, [&](auto no) {
          fill_row(out, j, [=](Index i) {
            const double a = yes(i), b = no(i);
            return condition(i) != 0 ? a : b;
          });
        });
      });
    });
  }
}

constexpr auto kPower = [](double a, double b) {
  return b == 2 ? a * a : b == 3 ? a * a * a : b == 4 ? (a * a) * (a * a) : std::pow(a, b);
};

constexpr Function kOperators[] = {
    binary("+", std::plus{}),
    binary("-", std::minus{}),
    binary("*", std::multiplies{}),
    binary("/", std::divides{}),
    binary("^", kPower),
    test("<", std::less{}),
    test("<=", std::less_equal{}),
    test(">", std::greater{}),
    test(">=", std::greater_equal{}),
    test("==", std::equal_to{}),
    test("!=", std::not_equal_to{}),
    test("&&", [](double a, double b) { return (a != 0) & (b != 0); }),
    test("||", [](double a, double b) { return (a != 0) | (b != 0); }),
    unary("negate", std::negate{}),
    {"?:", 3, choose},
};

constexpr Function kNamed[] = {
    unary("sin", [](double a) { return std::sin(a); }),
    unary("cos", [](double a) { return std::cos(a); }),
    unary("tan", [](double a) { return std::tan(a); }),
    unary("asin", [](double a) { return std::asin(a); }),
    unary("acos", [](double a) { return std::acos(a); }),
    unary("atan", [](double a) { return std::atan(a); }),
    unary("sinh", [](double a) { return std::sinh(a); }),
    unary("cosh", [](double a) { return std::cosh(a); }),
    unary("tanh", [](double a) { return std::tanh(a); }),
    unary("asinh", [](double a) { return std::asinh(a); }),
    unary("acosh", [](double a) { return std::acosh(a); }),
    unary("atanh", [](double a) { return std::atanh(a); }),
    unary("exp", [](double a) { return std::exp(a); }),
    unary("log", [](double a) { return std::log(a); }),
    unary("ln", [](double a) { return std::log(a); }),
    unary("log2", [](double a) { return std::log2(a); }),
    unary("log10", [](double a) { return std::log10(a); }),
    unary("sqrt", [](double a) { return std::sqrt(a); }),
    unary("erf", [](double a) { return std::erf(a); }),
    unary("erfc", [](double a) { return std::erfc(a); }),
    unary("abs", [](double a) { return std::abs(a); }),
    unary("sign", [](double a) { return a > 0   ? 1
                                        : a < 0 ? -1
                                                : a; }),
    unary("floor", [](double a) { return std::floor(a); }),
    unary("ceil", [](double a) { return std::ceil(a); }),
    unary("round", [](double a) { return std::round(a); }),
    unary("rint", [](double a) { return std::rint(a); }),
    binary("atan2", [](double a, double b) { return std::atan2(a, b); }),
    binary("hypot", [](double a, double b) { return std::hypot(a, b); }),
    binary("mod", [](double a, double b) { return a - b * std::floor(a / b); }),
    binary("pow", kPower),
    folding("min", [](double a, double b) { return b < a ? b : a; }),
    folding("max", [](double a, double b) { return a < b ? b : a; }),
    folding("sum", std::plus{}),
    {"avg", Function::kAnyNumber, average},
};

}  // namespace

std::span<const Function> named_functions() { return kNamed; }

const Function& operator_function(std::string_view name) {
  return *std::ranges::find(kOperators, name, &Function::name);
}

}  // namespace gridsolve
