#include <fmt/format.h>
#include <png.h>

#include <algorithm>
#include <charconv>
#include <cmath>
#include <functional>
#include <map>
#include <set>
#include <utility>

#include "io/fields/array.hpp"
#include "io/text/words.hpp"
#include "solvers/spool.hpp"

namespace gridsolve {
namespace {

constexpr Index kMostPixels = Index{1} << 30, kLongestSide = 1'000'000;
constexpr std::uint32_t kFull = 65535;

struct Pixel {
  std::uint16_t red, green, blue, alpha;

  bool grey() const { return red == green && green == blue; }

  // 0xrrggbb. What is mostly transparent counts as the white page behind it.
  std::uint32_t colour() const {
    const auto byte = [](std::uint32_t level) { return (level + 128) / 257; };
    return alpha <= kFull / 2 ? 0xffffff : byte(red) << 16 | byte(green) << 8 | byte(blue);
  }

  // The luma of ITU-R BT.709, on a white page.
  std::uint16_t level() const {
    const std::uint32_t luma = (2126U * red + 7152U * green + 722U * blue + 5000) / 10000;
    return kFull - ((kFull - luma) * alpha + kFull / 2) / kFull;
  }
};

// Decodes a picture a row at a time, with no gamma correction: its levels are data.
class Decoder {
 public:
  explicit Decoder(const SourceFile& file) : file_(file) {
    const auto fail = [](png_structp png, const char* reason) {
      static_cast<Decoder*>(png_get_error_ptr(png))
          ->file_.refuse(fmt::format("the PNG file is damaged ({})", reason));
    };
    png_ = png_create_read_struct(PNG_LIBPNG_VER_STRING, this, fail, [](png_structp, const char*) {});
    info_ = png_create_info_struct(png_);
    if (info_ == nullptr) throw std::bad_alloc();
    png_set_read_fn(png_, this, [](png_structp png, png_bytep out, std::size_t count) {
      auto& self = *static_cast<Decoder*>(png_get_io_ptr(png));
      self.file_.read(self.position_, static_cast<Index>(count), out);
      self.position_ += static_cast<Index>(count);
    });
    png_set_user_limits(png_, PNG_UINT_31_MAX, PNG_UINT_31_MAX);
    png_set_keep_unknown_chunks(png_, PNG_HANDLE_CHUNK_NEVER, nullptr, -1);
  }
  Decoder(const Decoder&) = delete;
  Decoder& operator=(const Decoder&) = delete;
  ~Decoder() { png_destroy_read_struct(&png_, &info_, nullptr); }

  Extent read_size() {
    png_read_info(png_, info_);
    const Extent size{png_get_image_width(png_, info_), png_get_image_height(png_, info_)};
    if (size.count() > kMostPixels || greater(size.nx, size.ny) > kLongestSide) {
      file_.refuse(fmt::format("the picture is {}x{}, past the limit of {} pixels, or {} along a side",
                               size.nx, size.ny, kMostPixels, kLongestSide));
    }
    return size;
  }

  // Keeps code_of(pixel) for each pixel, row by row.
  template <class Code>
  Spool<Code> read_pixels(Extent size, auto code_of) {
    png_set_expand(png_);
    png_read_update_info(png_, info_);
    const int channels = png_get_channels(png_, info_), bytes = png_get_bit_depth(png_, info_) / 8;
    const bool interlaced = png_get_interlace_type(png_, info_) != PNG_INTERLACE_NONE;
    std::vector<png_byte> row(png_get_rowbytes(png_, info_));
    Spool<Code> codes(size.count());
    std::vector<Code> coded(size.nx);
    for (int pass = 0; pass < (interlaced ? PNG_INTERLACE_ADAM7_PASSES : 1); ++pass) {
      const Index x0 = PNG_PASS_START_COL(pass), y0 = PNG_PASS_START_ROW(pass);
      const Index dx = interlaced ? PNG_PASS_COL_OFFSET(pass) : 1,
                  dy = interlaced ? PNG_PASS_ROW_OFFSET(pass) : 1;
      for (Index y = y0; y < size.ny && x0 < size.nx; y += dy) {
        png_read_row(png_, row.data(), nullptr);
        if (interlaced) codes.read(y * size.nx, coded);
        const png_byte* in = row.data();
        // Repeating the byte of an 8-bit level scales it to 16 bits.
        const auto level = [&](int c) -> std::uint16_t {
          return in[c * bytes] << 8 | in[c * bytes + bytes - 1];
        };
        for (Index x = x0; x < size.nx; x += dx, in += channels * bytes) {
          const std::uint16_t first = level(0), alpha = channels % 2 == 0 ? level(channels - 1) : kFull;
          coded[x] = code_of(channels < 3 ? Pixel{first, first, first, alpha}
                                          : Pixel{first, level(1), level(2), alpha});
        }
        codes.write(y * size.nx, coded);
      }
    }
    png_read_end(png_, nullptr);
    return codes;
  }

 private:
  const SourceFile& file_;
  Index position_ = 0;
  png_structp png_ = nullptr;
  png_infop info_ = nullptr;
};

// Small whole numbers, each standing for a value.
template <class Code>
class CodedArray final : public Array {
 public:
  CodedArray(Extent size, Spool<Code> codes, std::vector<double> values)
      : codes_(std::move(codes)), values_(std::move(values)) {
    shape = size;
  }

  void read(Rect area, double* out) const override {
    std::vector<Code> row(area.width());
    for (Index y = area.y0; y < area.y1; ++y) {
      codes_.read(y * shape.nx + area.x0, row);
      out = std::transform(row.begin(), row.end(), out, [&](Code code) { return values_[code]; });
    }
  }

 private:
  Spool<Code> codes_;
  std::vector<double> values_;
};

std::uint32_t parse_colour(std::string_view typed, const SourceFile& file) {
  std::string_view text = trim(typed);
  if (text.starts_with('#')) text.remove_prefix(1);
  std::string digits;
  for (const char digit : text) digits.append(text.size() == 3 ? 2 : 1, digit);
  std::uint32_t colour = 0;
  const char* end = digits.data() + digits.size();
  if (digits.size() != 6 || std::from_chars(digits.data(), end, colour, 16).ptr != end) {
    file.refuse(fmt::format("{} is not a colour. Write it as \"#rrggbb\", in quotes", excerpt(typed)));
  }
  return colour;
}

std::string commonest_colours(const SourceFile& file) {
  constexpr std::size_t kCounted = 4096, kShown = 8;
  std::map<std::uint32_t, Index> counts;
  Decoder decoder(file);
  decoder.read_pixels<std::uint8_t>(decoder.read_size(), [&](Pixel pixel) {
    if (counts.size() < kCounted || counts.contains(pixel.colour())) ++counts[pixel.colour()];
    return 0;
  });
  std::multimap<Index, std::uint32_t, std::greater<>> by_count;
  for (const auto& [colour, count] : counts) by_count.emplace(count, colour);
  std::vector<std::string> names;
  for (const auto& [count, colour] : by_count) {
    if (names.size() < kShown) names.push_back(fmt::format("#{:06x}", colour));
  }
  return fmt::format("Its commonest colours are {}", fmt::join(names, ", "));
}

// Whether a colour lies between two others, as the pixels of a smoothed outline do.
bool is_blend(std::uint32_t from, std::uint32_t middle, std::uint32_t to) {
  return middle != from && middle != to && std::ranges::all_of(std::array{0, 8, 16}, [=](int shift) {
           const int a = from >> shift & 255, m = middle >> shift & 255, b = to >> shift & 255;
           return (m - a) * (b - m) >= 0;
         });
}

std::unique_ptr<Array> select_colour(const SourceFile& file, Decoder& decoder, Extent size,
                                     std::uint32_t wanted) {
  constexpr std::size_t kTellingBlends = 4;
  bool found = false;
  std::set<std::uint32_t> blends;
  std::uint32_t earlier = wanted, previous = wanted;
  Spool codes = decoder.read_pixels<std::uint8_t>(size, [&](Pixel pixel) {
    const std::uint32_t colour = pixel.colour();
    found |= colour == wanted;
    const bool three_colours =
        (earlier == wanted) & (previous != wanted) & (colour != wanted) & (colour != previous);
    if (three_colours && blends.size() < kTellingBlends && is_blend(wanted, previous, colour))
      blends.insert(previous);
    earlier = std::exchange(previous, colour);
    return colour == wanted ? 1 : 0;
  });
  if (!found) {
    file.refuse(fmt::format("no pixel has the colour #{:06x}, so it selects nothing. {}", wanted,
                            commonest_colours(file)));
  }
  auto mask = std::make_unique<CodedArray<std::uint8_t>>(size, std::move(codes), std::vector{0.0, 1.0});
  if (blends.size() == kTellingBlends) {
    mask->note = fmt::format(
        "{} seems to have smoothed outlines. Only pixels of exactly #{:06x} are selected, not the "
        "blended ones around them: for sharp regions, export it without anti-aliasing.",
        file.path().filename().string(), wanted);
  }
  return mask;
}

}  // namespace

std::unique_ptr<Array> read_png(const SourceFile& file, const FieldFile& keys) {
  if (keys.color && keys.range)
    file.refuse("`color` selects and `range` maps grey levels: give only one of them");
  Decoder decoder(file);
  const Extent size = decoder.read_size();
  if (keys.color) return select_colour(file, decoder, size, parse_colour(*keys.color, file));
  const auto [black, white] = keys.range.value_or(std::array{0.0, 1.0});
  std::vector<double> values(kFull + 1);
  for (std::uint32_t level = 0; level <= kFull; ++level)
    values[level] = std::lerp(black, white, level / double{kFull});
  bool grey = true;
  Spool levels = decoder.read_pixels<std::uint16_t>(size, [&grey](Pixel pixel) {
    grey &= pixel.grey() || pixel.alpha == 0;
    return pixel.level();
  });
  if (grey || keys.range)
    return std::make_unique<CodedArray<std::uint16_t>>(size, std::move(levels), std::move(values));
  file.refuse("the picture is in colour. Select one with `color:`, or map its brightness with `range:`. " +
              commonest_colours(file));
}

}  // namespace gridsolve
