#pragma once

#include <memory>

#include "core/substructure.hpp"

namespace seam::contract {

/// A substructure under test: started with this object, and stopped with it at the latest.
class Subject {
 public:
  Subject(std::unique_ptr<Substructure> substructure, double step);
  Subject(const Subject&) = delete;
  Subject& operator=(const Subject&) = delete;
  ~Subject();

  Substructure& substructure() { return *substructure_; }
  const Declaration& declared() const { return declared_; }

  /// Commits a static step at rest.
  void settle(const Vector& inputs);
  /// A trial at a row of the history, whose answer is added to `answers` if they are given.
  void try_row(const History& history, std::size_t row, bool final, Played* answers = nullptr);
  /// A trial that is not final, some way off that row's motion.
  void try_beside(const History& history, std::size_t row);
  void commit_row(const History& history, std::size_t row);
  /// A final trial and a commit.
  void step(const History& history, std::size_t row, Played* answers = nullptr);
  /// The same for the first so many rows.
  Played step_through(const History& history, std::size_t rows);
  /// A remote node reports only now that its last commit has failed.
  void stop();

 private:
  const Answer& answer(bool final);

  std::unique_ptr<Substructure> substructure_;
  Declaration declared_;
  Command command_;
  bool has_stopped_ = false;
};

/// So many rows of a history, from `first`.
History part_of(const History& history, std::size_t first, std::size_t count);

/// The history with its motion and the ground's multiplied by `factor`.
History scaled(History history, double factor);

}  // namespace seam::contract
