#pragma once

#include <filesystem>
#include <string>

namespace seam {

/// Makes a folder and those above it, and returns whether it is new. Throws Error.
bool make_folder(const std::filesystem::path& folder);

/// Makes PARENT/NAME-DATE-TIME, with a number after it if that is taken. Throws Error.
std::filesystem::path make_dated_folder(const std::filesystem::path& parent,
                                        const std::string& name);

/// The local time, such as "20270102-153000".
std::string time_stamp();

}  // namespace seam
