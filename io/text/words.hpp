// Small helpers for text that users type and read.
#pragma once

#include <string>
#include <string_view>
#include <vector>

namespace gridsolve {

std::string_view trim(std::string_view text);

// Lowers the ASCII letters.
std::string lowercase(std::string_view text);

// The text with a space for each control character.
std::string one_line(std::string_view text);

// The start of `text` in single quotes, on one line, for a message.
std::string excerpt(std::string_view text);

// "did you mean 'x'?" for the valid name nearest to a misspelt one, or else "expected a, b or c".
std::string suggest(std::string_view typed, const std::vector<std::string_view>& valid);

// "512 MB", "3.2 GB".
std::string format_bytes(double bytes);

// "1.25 ms", "40.2 s", "3.5 h".
std::string format_seconds(double seconds);

// The text as one word of a shell command, in quotes if it needs them.
std::string shell_word(const std::string& text);

}  // namespace gridsolve
