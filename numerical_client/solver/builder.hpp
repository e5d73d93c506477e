#pragma once

#include <map>
#include <string>
#include <vector>

#include "numerical_client/solver/model.hpp"

namespace seam::solver {

/// A weighted sum of DOFs, such as the stretch of a member. A DOF is 6 * point + its Dof.
struct Form {
  std::vector<std::pair<int, double>> terms;

  friend Form operator+(Form left, const Form& right);
  friend Form operator*(double factor, Form form);
  friend Form operator-(Form left, const Form& right) { return std::move(left) + -1.0 * right; }
};

/// A quantity that can be an output: a sum of forms in u, v and a, and of other terms.
struct Quantity {
  Form displacement;
  Form velocity;
  Form acceleration;
  Form ground_acceleration;  ///< Over the three axes.
  Form spring_force;         ///< Over the springs that yield.
};

/// Collects points and what joins them, and numbers the DOFs at the end. Every element comes down
/// to springs and dashpots on Forms: a beam is six springs.
class Builder {
 public:
  /// Returns its index. The DOFs that it lacks are fixed.
  int add_point(Point point);
  const Point& point(int index) const { return points_[index]; }
  /// Empty if the point lacks that DOF.
  Form motion(int point, Dof dof) const;
  /// Makes a DOF follow others, which must follow none themselves. An empty form fixes it.
  void tie(int point, Dof dof, Form leaders);
  bool is_tied(int point, Dof dof) const;
  /// Puts these DOFs, which must not be tied, next in the interface.
  void expose(int point, const std::vector<Dof>& dofs);

  /// With a dashpot beside it. Returns their force. Rayleigh damping covers it if `is_damped`.
  Quantity add_spring(const Form& deformation, const Law& law, double dashpot = 0.0,
                      bool is_damped = true);
  void add_mass(int point, Dof dof, double mass);
  /// Adds whole matrices, whose rows are those DOFs. At most once.
  void add_matrices(const std::vector<Form>& dofs, Matrices matrices);
  /// A force across a member, of its sway times `tension_over_length`.
  void add_p_delta(const Form& sway, const Form& tension_over_length);
  void add_output(Signal signal, const Quantity& quantity);
  const std::vector<Signal>& outputs() const { return signals_; }

  struct Built {
    Model model;
    SparseMatrix damped_stiffness;  ///< The initial stiffness that Rayleigh damping covers.
  };
  /// Leaves out the inner DOFs that nothing acts on.
  Built build(std::string kind) const;

 private:
  /// Forms as the rows of a matrix, each with a weight.
  struct Rows {
    std::vector<SparseMatrix::Entry> entries;
    Vector weights;

    void add(const Form& form, double weight = 1.0);
    SparseMatrix times(const SparseMatrix& matrix) const;
  };

  std::vector<bool> find_used() const;
  /// The matrix from the model's DOFs to those of every point.
  SparseMatrix number_dofs(Model& model) const;
  /// For each DOF of every point, a 1 under the axis along which the ground moves it.
  SparseMatrix ground_influence() const;

  std::vector<Point> points_;
  std::map<int, Form> ties_;
  std::vector<std::pair<int, std::vector<Dof>>> exposed_;
  Rows elastic_, yielding_, damped_, dashpots_, masses_, sways_, tensions_;
  Rows matrix_dofs_;
  Matrices matrices_;
  std::vector<Law> laws_;
  std::vector<Signal> signals_;

  std::array<Rows, 5> outputs_;  // In the order of a Quantity's members.
};

}  // namespace seam::solver
