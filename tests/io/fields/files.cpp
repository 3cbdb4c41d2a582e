#include "tests/io/fields/files.hpp"

#include <fmt/core.h>
#include <png.h>

namespace gridsolve {

std::string npy(const std::string& type, const std::string& shape, const std::string& data, bool fortran,
                int version) {
  const std::string header = fmt::format("{{'descr': '{}', 'fortran_order': {}, 'shape': {}, }}\n", type,
                                         fortran ? "True" : "False", shape);
  const std::string length = bytes_of<std::size_t>({header.size()}).substr(0, version == 1 ? 2 : 4);
  return std::string("\x93NUMPY") + static_cast<char>(version) + '\0' + length + header + data;
}

std::string Png::bytes() const {
  std::string file;
  png_structp png = png_create_write_struct(PNG_LIBPNG_VER_STRING, nullptr, nullptr, nullptr);
  png_infop info = png_create_info_struct(png);
  const auto append = [](png_structp self, png_bytep data, std::size_t count) {
    static_cast<std::string*>(png_get_io_ptr(self))->append(reinterpret_cast<const char*>(data), count);
  };
  png_set_write_fn(png, &file, append, [](png_structp) {});
  png_set_IHDR(png, info, size.nx, size.ny, bits, type, interlaced ? 1 : 0, 0, 0);
  png_set_gAMA(png, info, 1.0);  // which a reader must not apply
  if (!palette.empty())
    png_set_PLTE(png, info, reinterpret_cast<const png_color*>(palette.data()), palette.size() / 3);
  if (!palette_alpha.empty()) png_set_tRNS(png, info, palette_alpha.data(), palette_alpha.size(), nullptr);
  png_write_info(png, info);
  png_set_packing(png);
  std::vector<png_byte> data;
  for (const int sample : samples) {
    if (bits == 16) data.push_back(sample >> 8);
    data.push_back(sample & 255);
  }
  // With too few samples the file stops after the rows that they fill.
  const Index row_bytes = size.nx * png_get_channels(png, info) * (bits == 16 ? 2 : 1);
  for (int pass = png_set_interlace_handling(png); pass > 0; --pass) {
    for (Index at = 0; at < std::ssize(data); at += row_bytes) png_write_row(png, &data[at]);
  }
  if (std::ssize(data) == row_bytes * size.ny) {
    png_write_end(png, nullptr);
  } else {
    file.append("\0\0\0\1IDAT", 8);
  }
  png_destroy_write_struct(&png, &info);
  return file;
}

}  // namespace gridsolve
