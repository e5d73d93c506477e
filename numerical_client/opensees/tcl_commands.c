// Commands for the Tcl of a stock OpenSees: fork, to undo a trial, and a quick change of velocity.

#include <ctype.h>
#include <errno.h>
#include <signal.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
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

// Velocities pass as whole numbers of 1e-14, with which libc's conversions would be most of the
// cost. That holds four digits before the point.
enum { decimals = 14, most_whole = 10000, text_size = 32 };
static const double units_in_one = 1e14;

// Reads what OpenSees prints by "%35.20f". False for a number that is too large, or not finite.
static bool read_units(const char* text, long long* units) {
  while (*text == ' ') ++text;
  const bool is_negative = *text == '-';
  long long size = 0;
  for (text += is_negative; isdigit(*text) && size < most_whole; ++text)
    size = 10 * size + *text - '0';
  if (*text != '.' || size >= most_whole) return false;
  for (int i = 1; i <= decimals; ++i) {
    if (!isdigit(text[i])) return false;
    size = 10 * size + text[i] - '0';
  }
  *units = is_negative ? -size : size;
  return true;
}

// Writes the sum within `text`, and returns where it begins.
static const char* write_sum(const char* velocity, double change, char text[text_size]) {
  long long units = 0;
  if (!(change > -most_whole && change < most_whole) || !read_units(velocity, &units)) {
    snprintf(text, text_size, "%.17g", strtod(velocity, NULL) + change);
    return text;
  }
  units += (long long)(change * units_in_one);
  char* first = strcpy(text + text_size - sizeof "e-14", "e-14");
  long long left = llabs(units);
  do *--first = (char)('0' + left % 10);
  while ((left /= 10) > 0);
  if (units < 0) *--first = '-';
  return first;
}

static CommandInfo node_velocity;
static CommandInfo set_node_velocity;

// addNodeVel NODE DOF CHANGE, which runs for each inner DOF in each step.
static int add_node_velocity(void*, void* interpreter, int count, void** objects) {
  double change = 0.0;
  if (count != 4 || Tcl_GetDoubleFromObj(interpreter, objects[3], &change) != 0) return tcl_error;
  const char* words[] = {"nodeVel", Tcl_GetString(objects[1]), Tcl_GetString(objects[2]), NULL,
                         "-commit"};
  if (node_velocity.command(node_velocity.data, interpreter, 3, words) != 0) return tcl_error;
  char text[text_size];
  words[3] = write_sum(Tcl_GetStringResult(interpreter), change, text);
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
