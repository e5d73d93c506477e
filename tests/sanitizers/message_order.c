// Tells ThreadSanitizer that a message is sent before it is read. It would learn that from the
// socket, but thread.txt hides gRPC's system calls. The linker's --wrap puts these in the way.

#include <grpc/byte_buffer.h>
#include <grpc/grpc.h>

void __tsan_acquire(void* address);
void __tsan_release(void* address);
__typeof__(grpc_call_start_batch) __real_grpc_call_start_batch;
__typeof__(grpc_byte_buffer_reader_init) __real_grpc_byte_buffer_reader_init;

static char wire;

grpc_call_error __wrap_grpc_call_start_batch(grpc_call* call, const grpc_op* steps, size_t count,
                                             void* tag, void* reserved) {
  if (count > 0 && steps[0].op == GRPC_OP_SEND_MESSAGE) __tsan_release(&wire);
  return __real_grpc_call_start_batch(call, steps, count, tag, reserved);
}

int __wrap_grpc_byte_buffer_reader_init(grpc_byte_buffer_reader* reader, grpc_byte_buffer* buffer) {
  __tsan_acquire(&wire);
  return __real_grpc_byte_buffer_reader_init(reader, buffer);
}
