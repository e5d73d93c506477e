#pragma once

#include "numerical_client/files/spring_keys.hpp"

namespace seam::solver {

/// The keys that the top of every solver's file may have.
inline const Keys common_keys = {"kind", "title", "inner_step"};
inline const Keys large_model_keys = common_keys + Keys{"rayleigh"};

/// Applies those keys to a model.
Model finish_model(const Field& file, Builder::Built built);
/// An error gets the file's name.
SubstructureFactory factory_of(const Field& file, Model model);

// The kinds that can be reduced.
Model read_shear_building_model(const Field& file);
Model read_structure_model(const Field& file);
Model read_matrices_model(const Field& file);

/// Adds the `quantity` of `motion` that an [[output]] table names.
void add_motion_output(Builder& builder, const Field& table, Dof dof, const Form& motion,
                       bool is_against_ground);

}  // namespace seam::solver
