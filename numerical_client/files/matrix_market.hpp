#pragma once

#include <filesystem>

#include "core/sparse_matrix.hpp"

namespace seam::solver {

/// Reads a square, real matrix in the Matrix Market format of Boisvert, Pozo and Remington (1996),
/// NISTIR 5935: coordinate or array; general, symmetric or skew-symmetric. Entries at one place add
/// up. Throws Error (input). Eigen's reader is no use here, as it passes over bad and missing
/// lines.
SparseMatrix read_matrix_market(const std::filesystem::path& file);

}  // namespace seam::solver
