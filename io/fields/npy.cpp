// NumPy's .npy format, versions 1 to 3.

#include <fmt/core.h>

#include <bit>

#include "io/fields/raw_array.hpp"
#include "io/text/number.hpp"
#include "io/text/words.hpp"

namespace gridsolve {
namespace {

constexpr Index kLongestHeader = 1 << 16;

[[noreturn]] void refuse_header(const SourceFile& file, std::string_view key) {
  file.refuse(fmt::format("the .npy header is damaged: it has no readable '{}'", key));
}

// The header is a Python dictionary. This gives the text from a key's value on.
std::string_view value_of(std::string_view header, std::string_view key, const SourceFile& file) {
  const std::size_t colon = header.find(':', header.find(key));
  if (colon == std::string_view::npos) refuse_header(file, key);
  return trim(header.substr(colon + 1));
}

Element parse_type(std::string_view header, const SourceFile& file) {
  std::string_view type = value_of(header, "descr", file);
  if (type.starts_with('[')) file.refuse("the array has named fields, and a field needs plain numbers");
  if (type.size() < 5 || type.find_first_of("'\"") != 0) refuse_header(file, "descr");
  type = type.substr(1, type.find(type[0], 1) - 1);
  if (type.size() < 2 || type.find_first_of("<>|=") != 0) refuse_header(file, "descr");
  const bool big_endian = type[0] == '>' || (type[0] != '<' && std::endian::native == std::endian::big);
  const auto element = element_of(type[1], parse_integer(type.substr(2)).value_or(0), big_endian);
  if (element) return *element;
  const char* what = type[1] == 'c' ? "complex numbers" : type[1] == 'O' ? "Python objects" : "values";
  file.refuse(fmt::format("the array holds {} of type {}, and a field needs real, integer or boolean ones",
                          what, excerpt(type)));
}

std::vector<Index> parse_shape(std::string_view header, const SourceFile& file) {
  std::string_view tuple = value_of(header, "shape", file);
  const std::size_t end = tuple.find(')');
  if (!tuple.starts_with('(') || end == std::string_view::npos) refuse_header(file, "shape");
  std::vector<Index> dimensions;
  for (tuple = trim(tuple.substr(1, end - 1)); !tuple.empty();) {
    const std::size_t comma = std::min(tuple.find(','), tuple.size());
    std::string_view text = tuple.substr(0, comma);
    if (text.ends_with('L')) text.remove_suffix(1);  // Python 2's long integers
    const auto dimension = parse_integer(text);
    if (!dimension || *dimension < 0) refuse_header(file, "shape");
    dimensions.push_back(*dimension);
    tuple = trim(tuple.substr(std::min(comma + 1, tuple.size())));
  }
  return dimensions;
}

}  // namespace

std::unique_ptr<Array> read_npy(SourceFile file) {
  // Six bytes of signature, two of version, and the header's length in two or four.
  std::array<std::uint8_t, 12> start{};
  file.read(0, start.size(), start.data());
  const int version = start[6];
  if (version < 1 || version > 3)
    file.refuse(fmt::format("version {} of the .npy format is not known", version));
  const Index header_offset = version == 1 ? 10 : 12;
  Index length = 0;
  for (Index i = header_offset - 1; i >= 8; --i) length = length << 8 | start[i];
  if (length > kLongestHeader) file.refuse("the .npy header is longer than the limit of 64 kB");
  std::string header(length, ' ');
  file.read(header_offset, length, header.data());

  const Element element = parse_type(header, file);
  const Extent shape = shape_from(parse_shape(header, file), file);
  const std::string_view order = value_of(header, "fortran_order", file);
  if (!order.starts_with("True") && !order.starts_with("False")) refuse_header(file, "fortran_order");
  return raw_array(std::move(file), header_offset + length, shape, element, order.starts_with("True"));
}

}  // namespace gridsolve
