#pragma once

#include <stop_token>

namespace seam {

/// From now on Ctrl-C, SIGTERM and SIGHUP only ask the program to stop, so that it can leave its
/// files whole. The same signal a second time ends it at once.
void catch_interrupts();

/// Does what Ctrl-C does.
void interrupt();

/// Whether the user has asked to stop. Every loop or wait that may last must look at this.
bool interrupted();

/// From now on `interrupted` is also true, in the calling thread alone, once `token` is stopped.
void interrupt_thread_on(std::stop_token token);

}  // namespace seam
