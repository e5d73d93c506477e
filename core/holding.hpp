#pragma once

#include <functional>
#include <string_view>

namespace seam {

/// A substructure that takes long over a call, such as a specimen on a slow ramp, calls this at
/// least ten times a second, so that whoever awaits it knows that it lives. A `reason` says that it
/// is not getting on, and why. Throws Error when nobody awaits the answer any longer.
void report_holding(std::string_view reason = {});

/// The same for a hold that another process reports, and that has been logged: only a listener
/// hears.
void pass_on_holding(std::string_view reason);

/// While it lives, receives this thread's `report_holding`. Without one, a new reason is logged.
class HoldingListener {
 public:
  explicit HoldingListener(std::function<void(std::string_view reason)> listen);
  HoldingListener(const HoldingListener&) = delete;
  HoldingListener& operator=(const HoldingListener&) = delete;
  ~HoldingListener();

 private:
  friend void report_holding(std::string_view reason);
  friend void pass_on_holding(std::string_view reason);

  std::function<void(std::string_view)> listen_;
  HoldingListener* outer_;
};

}  // namespace seam
