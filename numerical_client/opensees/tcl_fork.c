// Gives the Tcl of a stock OpenSees the one thing that it lacks to undo a trial: fork.

#include <errno.h>
#include <signal.h>
#include <stdio.h>
#include <sys/mman.h>
#include <sys/prctl.h>
#include <sys/wait.h>
#include <unistd.h>

// Resolved in the OpenSees that loads this library, so building it needs no Tcl.
typedef int Command(void* data, void* interpreter, int count, const char** words);
void* Tcl_CreateCommand(void* interpreter, const char* name, Command* command, void* data,
                        void (*release)(void*));

// Tcl's `catch` yields a command's return code: 0 in the child and, once the child has ended, this
// plus its status in the parent.
enum { parent_code = 1000 };

static int fork_and_wait(void*, void*, int, const char**) {
  const pid_t child = fork();
  if (child == 0) return prctl(PR_SET_PDEATHSIG, SIGKILL);
  if (child < 0) return parent_code + 126;
  int status = 0;
  while (waitpid(child, &status, 0) < 0 && errno == EINTR) continue;
  // LLVM's OpenMP, which conda's OpenSees has, would leave this behind for every child.
  char registration[64];
  snprintf(registration, sizeof registration, "/__KMP_REGISTERED_LIB_%d_%u", child, getuid());
  shm_unlink(registration);
  return parent_code + (WIFEXITED(status) ? WEXITSTATUS(status) : 128 + WTERMSIG(status));
}

static int vanish(void*, void*, int, const char**) { _exit(0); }

int Seamfork_Init(void* interpreter) {
  Tcl_CreateCommand(interpreter, "::seam::fork_and_wait", fork_and_wait, NULL, NULL);
  Tcl_CreateCommand(interpreter, "::seam::vanish", vanish, NULL, NULL);
  return 0;
}
