#include "io/expression/expression.hpp"

#include <fmt/core.h>
#include <muParser.h>

#include <algorithm>
#include <cmath>
#include <numbers>

#include "io/expression/program.hpp"
#include "io/text/number.hpp"
#include "io/text/words.hpp"
#include "solvers/errors.hpp"

namespace gridsolve {
namespace {

bool is_digit(char c) { return '0' <= c && c <= '9'; }
bool is_name_character(char c) { return is_digit(c) || c == '_' || ('a' <= (c | 32) && (c | 32) <= 'z'); }

// Whether a comma stands between a whole number and a digit, as in "0,5".
bool may_have_decimal_comma(const std::string& text) {
  for (std::size_t comma = 1; comma + 1 < text.size(); ++comma) {
    if (text[comma] != ',' || !is_digit(text[comma + 1])) continue;
    std::size_t start = comma;
    while (start > 0 && is_digit(text[start - 1])) --start;
    if (start < comma && (start == 0 || !(is_name_character(text[start - 1]) || text[start - 1] == '.'))) {
      return true;
    }
  }
  return false;
}

bool is_ordering(const mu::SToken& token) {
  return token.Cmd == mu::cmLT || token.Cmd == mu::cmLE || token.Cmd == mu::cmGT || token.Cmd == mu::cmGE;
}

// 1 or -1 for the sign before an operand, which muparser compiles to a call of its own. Otherwise 0.
double sign_of(const mu::SToken& token) {
  return token.Cmd == mu::cmFUNC && token.Fun.cb._pUserData == nullptr ? token.Fun.cb.call_fun<1>(1.0) : 0;
}

Step operator_step(std::string_view name) {
  const Function& function = operator_function(name);
  return {Step::kCall, 0, &function, static_cast<std::size_t>(function.arguments)};
}

class Compiler {
 public:
  Compiler(const Parameters& parameters, const std::string& origin)
      : parameters_(parameters), origin_(origin) {
    parser_.EnableOptimizer(false);  // it reorders arithmetic, and folds 0.5 && 1 to 0
    parser_.ClearConst();
    parser_.DefineConst("pi", std::numbers::pi);
    parser_.DefineVar("x", &x_);
    parser_.DefineVar("y", &y_);
    parser_.ClearFun();
    for (const Function& function : named_functions()) declare(function);
    parser_.SetVarFactory(
        [](const char* name, void* self) { return static_cast<Compiler*>(self)->find(name); }, this);
  }

  std::vector<std::string_view> names() const {
    std::vector<std::string_view> known{"x", "y", "pi"};
    for (const auto& [name, value] : parameters_) known.push_back(name);
    for (const Function& function : named_functions()) known.emplace_back(function.name);
    return known;
  }

  Program compile(const std::string& text) {
    text_ = text;
    if (text.size() > kLongestExpression) {
      refuse(fmt::format("an expression may have at most {} characters", kLongestExpression));
    }
    // muparser would stop at a NUL, and leak or crash on a string.
    const auto foreign = [](unsigned char c) { return c == '\0' || c == '"' || c > '~'; };
    if (const auto at = std::ranges::find_if(text, foreign); at != text.end()) {
      refuse(fmt::format("unexpected character at position {}; write formulas in plain ASCII, without quotes",
                         at - text.begin() + 1));
    }
    if (text.find("**") != std::string::npos) refuse("write a power with ^");
    try {
      parser_.SetExpr(text);
      parser_.Eval();
    } catch (const mu::ParserError& error) {
      if (may_have_decimal_comma(text)) refuse_comma();
      refuse(error.GetMsg().substr(0, 200));
    }
    if (parser_.GetNumResults() != 1) refuse_comma();
    return translate();
  }

 private:
  // muparser only parses, so all it needs is the number of arguments and a way back to the function.
  void declare(const Function& function) {
    void* self = const_cast<Function*>(&function);
    if (function.arguments == 1) {
      parser_.DefineFunUserData(
          function.name, +[](void*, double) { return 0.0; }, self);
    } else if (function.arguments == 2) {
      parser_.DefineFunUserData(
          function.name, +[](void*, double, double) { return 0.0; }, self);
    } else {
      parser_.DefineFunUserData(
          function.name, +[](void*, const double*, int) { return 0.0; }, self);
    }
  }

  [[noreturn]] void refuse(const std::string& why) const {
    throw InputError(fmt::format("{}: in {}: {}", origin_, excerpt(text_), why));
  }

  [[noreturn]] void refuse_comma() const {
    refuse(
        "write numbers with a decimal point and no comma, and put a space after a comma between arguments");
  }

  double* find(const std::string& name) {
    const auto found = parameters_.find(name);
    if (found != parameters_.end()) return &used_.insert(*found).first->second;
    const std::string advice = suggest(name, names());
    refuse(fmt::format("unknown name {}; {}", excerpt(name),
                       advice.ends_with('?') ? advice : "expected x, y, pi, a parameter or a function"));
  }

  Program translate() const {
    Program program;
    std::vector<bool> orderings;  // for each operand on the stack, whether it came from <, <=, > or >=
    for (const mu::SToken* token = parser_.GetByteCode().GetBase(); token->Cmd != mu::cmEND; ++token) {
      if (token->Cmd == mu::cmIF || token->Cmd == mu::cmELSE) continue;  // both branches are evaluated
      if (sign_of(*token) > 0) continue;
      const Step step = step_for(*token);
      if (step.operands > orderings.size()) refuse("an operand is missing");
      const std::size_t first = orderings.size() - step.operands;
      if (is_ordering(*token) && orderings[first]) refuse("comparisons do not chain; write a < x && x < b");
      orderings.resize(first);
      orderings.push_back(is_ordering(*token));
      program.push_back(step);
    }
    if (orderings.size() != 1) refuse_comma();
    return program;
  }

  Step step_for(const mu::SToken& token) const {
    if (token.Cmd == mu::cmVAL) return {Step::kNumber, token.Val.data2};
    if (token.Cmd == mu::cmVAR) {
      const double* variable = token.Val.ptr;
      return {variable == &x_ ? Step::kX : variable == &y_ ? Step::kY : Step::kNumber, *variable};
    }
    if (token.Cmd == mu::cmENDIF) return operator_step("?:");
    if (sign_of(token) < 0) return operator_step("negate");
    if (token.Cmd == mu::cmFUNC) {
      // min(x, 0,5) would have three arguments.
      if (token.Fun.argc < -2 && may_have_decimal_comma(text_)) refuse_comma();
      return {Step::kCall, 0, static_cast<const Function*>(token.Fun.cb._pUserData),
              static_cast<std::size_t>(std::abs(token.Fun.argc))};
    }
    if (token.Cmd > mu::cmLOR) refuse("write a comparison with ==");
    return operator_step(parser_.GetOprtDef()[token.Cmd]);
  }

  const Parameters& parameters_;
  const std::string& origin_;
  std::string text_;
  Parameters used_;
  double x_ = 0, y_ = 0;
  mu::Parser parser_;
};

}  // namespace

InputField parse_expression(const std::string& text, const Parameters& parameters,
                            const std::string& origin) {
  InputField field{.origin = origin};
  if (const auto number = parse_number(text)) {
    field.constant = *number;
    return field;
  }
  Program program = Compiler(parameters, origin).compile(text);
  if (std::ranges::any_of(program, [](const Step& s) { return s.kind == Step::kX || s.kind == Step::kY; })) {
    field.sampler = [steps = std::move(program)](const Places& places, double* out) {
      evaluate(steps, places, out);
    };
  } else {
    evaluate(program, {Grid{}, whole({1, 1})}, &field.constant);
  }
  return field;
}

void check_parameter_name(const std::string& name, const std::string& origin) {
  if (name.empty() || is_digit(name[0]) || !std::ranges::all_of(name, is_name_character)) {
    throw InputError(origin +
                     ": a parameter's name is made of ASCII letters, digits and _, with no digit first");
  }
  const Parameters none;
  const Compiler compiler(none, origin);
  if (std::ranges::count(compiler.names(), name) > 0 || parse_number(name)) {
    throw InputError(fmt::format("{}: {} already has a meaning in expressions", origin, excerpt(name)));
  }
}

}  // namespace gridsolve
