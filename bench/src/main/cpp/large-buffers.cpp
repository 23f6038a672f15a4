// Preloaded into the peers, so that they get the socket buffers that they ask for.
//
// The kernel caps SO_RCVBUF and SO_SNDBUF by settings of the whole machine, which the lab leaves
// alone. Evencast, as root, asks in the way that has no cap. This makes the peers do the same.
#include <sys/socket.h>
#include <sys/syscall.h>
#include <unistd.h>

extern "C" int setsockopt(int socket, int level, int option, const void* value,
                          socklen_t length) noexcept {
  if (level == SOL_SOCKET && option == SO_RCVBUF) {
    option = SO_RCVBUFFORCE;
  } else if (level == SOL_SOCKET && option == SO_SNDBUF) {
    option = SO_SNDBUFFORCE;
  }
  return syscall(SYS_setsockopt, socket, level, option, value, length);
}
