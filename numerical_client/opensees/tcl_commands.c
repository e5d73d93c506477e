// Commands for the Tcl of a stock OpenSees: fork, to undo a trial, and a quick change of velocity.

#include <errno.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <sys/prctl.h>
#include <sys/wait.h>
#include <unistd.h>

// Resolved in the OpenSees that loads this library, so building it needs no Tcl.
typedef int Command(void* data, void* interpreter, int count, const char** words);
void* Tcl_CreateCommand(void* interpreter, const char* name, Command* command, void* data,
                        void (*release)(void*));
typedef int ObjectCommand(void* data, void* interpreter, int count, void** objects);
void* Tcl_CreateObjCommand(void* interpreter, const char* name, ObjectCommand* command, void* data,
                           void (*release)(void*));
typedef struct {
  int takes_objects;
  ObjectCommand* object_command;
  void* object_data;
  Command* command;
  void* data;
  void* unused[8];
} CommandInfo;
int Tcl_GetCommandInfo(void* interpreter, const char* name, CommandInfo* info);
int Tcl_GetDoubleFromObj(void* interpreter, void* object, double* value);
const char* Tcl_GetString(void* object);
const char* Tcl_GetStringResult(void* interpreter);
void Tcl_ResetResult(void* interpreter);

enum { tcl_error = 1 };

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

static CommandInfo node_velocity;
static CommandInfo set_node_velocity;

// addNodeVel NODE DOF CHANGE. It runs for each inner DOF in each step, and in Tcl takes twice as
// long.
static int add_node_velocity(void*, void* interpreter, int count, void** objects) {
  double change = 0.0;
  if (count != 4 || Tcl_GetDoubleFromObj(interpreter, objects[3], &change) != 0) return tcl_error;
  char text[32];
  const char* words[] = {"nodeVel", Tcl_GetString(objects[1]), Tcl_GetString(objects[2]), text,
                         "-commit"};
  if (node_velocity.command(node_velocity.data, interpreter, 3, words) != 0) return tcl_error;
  const double velocity = strtod(Tcl_GetStringResult(interpreter), NULL) + change;
  Tcl_ResetResult(interpreter);
  // A whole number is far quicker to write, and for Tcl to read.
  if (velocity > -1e4 && velocity < 1e4) {
    snprintf(text, sizeof text, "%llde-14", (long long)(velocity * 1e14));
  } else {
    snprintf(text, sizeof text, "%.17g", velocity);
  }
  return set_node_velocity.command(set_node_velocity.data, interpreter, 5, words);
}

int Seam_Init(void* interpreter) {
  if (!Tcl_GetCommandInfo(interpreter, "::nodeVel", &node_velocity) ||
      !Tcl_GetCommandInfo(interpreter, "::setNodeVel", &set_node_velocity)) {
    return tcl_error;
  }
  Tcl_CreateCommand(interpreter, "::seam::fork_and_wait", fork_and_wait, NULL, NULL);
  Tcl_CreateCommand(interpreter, "::seam::vanish", vanish, NULL, NULL);
  Tcl_CreateObjCommand(interpreter, "::seam::original::addNodeVel", add_node_velocity, NULL, NULL);
  return 0;
}
