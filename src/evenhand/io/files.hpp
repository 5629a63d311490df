#pragma once

#include <string>
#include <string_view>
#include <vector>

namespace evenhand {

/// The whole of a small file, such as a model. `what` names it in an error: "the model".
std::string read_file(const std::string& path, std::string_view what);

/// Paths, each with what it is to hold.
using FileContents = std::vector<std::pair<std::string, std::string>>;

/// Replaces all the files, or throws and leaves whatever was there untouched.
void write_files(const FileContents& outputs);

/// The same for one file.
void write_file(const std::string& path, std::string_view content);

/// Refuses, before any work is done, an output that cannot be written or that is one of `inputs`
/// under any name, or lies inside one that is a folder. Empty paths are passed over.
void check_output(const std::string& path, const std::vector<std::string>& inputs);

}  // namespace evenhand
