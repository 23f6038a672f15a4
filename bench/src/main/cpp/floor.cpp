// The floor: the least that any program must do to move files over multicast and know that they
// arrived intact. It reads, hashes, sends in batches, receives, hashes and writes.
//
//   floor receive GROUP PORT OWN-ADDRESS PARALLEL DIRECTORY batches|packets
//   floor send    GROUP PORT RECEIVER    PARALLEL LIST-FILE WINDOW-BYTES
//
// A datagram is nothing but 1,472 bytes of a file, so a lost one cannot be mended. None is lost,
// because the sender stays within a window of what its one receiver has taken. That count goes
// over TCP, as do each file's name, size and SHA-256. A wrong hash ends the receiver with status 1.
//
// With PARALLEL 1 the hashing has a thread of its own. That fills cores which would idle when one
// end has more to do than the other, but the bytes then cross between caches.
#include <arpa/inet.h>
#include <fcntl.h>
#include <netinet/tcp.h>
#include <netinet/udp.h>
#include <openssl/evp.h>
#include <sys/mman.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <condition_variable>
#include <cstdio>
#include <cstring>
#include <deque>
#include <fstream>
#include <mutex>
#include <span>
#include <string>
#include <thread>
#include <vector>

namespace {

constexpr size_t kDatagram = 1472;         // Fills an MTU of 1,500.
constexpr size_t kBatch = 44 * kDatagram;  // The most that one send may carry.
constexpr size_t kChunk = 4 * kBatch;      // Hashed and written at once; it fits a core's cache.
constexpr size_t kChunksAhead = 64;        // How far the hashing thread may fall behind.
constexpr int kSocketBuffer = 64 << 20;    // Holds any window, with the kernel's overhead.
constexpr useconds_t kNapUs = 200;         // Cheaper than being woken for each packet.

using Digest = std::array<unsigned char, 32>;

struct FileHeader {
  char name[248];
  uint64_t size;
};

void require(bool done, const char* what) {
  if (!done) {
    std::fprintf(stderr, "floor: cannot %s (errno: %s)\n", what, std::strerror(errno));
    _exit(1);
  }
}

// SHA-256 of one file after another, in the caller's thread or in its own.
class Hasher {
 public:
  explicit Hasher(bool parallel) : parallel_(parallel) {
    EVP_DigestInit(context_, EVP_sha256());
    if (parallel) {
      std::thread([this] { follow(); }).detach();
    }
  }

  // When this returns, all but the last kChunksAhead - 1 chunks are hashed, and may be reused.
  void add(std::span<const char> chunk) {
    if (!parallel_) {
      EVP_DigestUpdate(context_, chunk.data(), chunk.size());
      return;
    }
    std::unique_lock lock(mutex_);
    queue_.push_back(chunk);
    changed_.notify_all();
    changed_.wait(lock, [this] { return queue_.size() < kChunksAhead; });
  }

  Digest finish() {
    std::unique_lock lock(mutex_);
    changed_.wait(lock, [this] { return queue_.empty(); });
    Digest digest;
    EVP_DigestFinal(context_, digest.data(), nullptr);
    EVP_DigestInit(context_, EVP_sha256());
    return digest;
  }

 private:
  void follow() {
    for (std::unique_lock lock(mutex_);; changed_.notify_all()) {
      changed_.wait(lock, [this] { return !queue_.empty(); });
      const std::span<const char> chunk = queue_.front();
      lock.unlock();
      EVP_DigestUpdate(context_, chunk.data(), chunk.size());
      lock.lock();
      queue_.pop_front();
    }
  }

  const bool parallel_;
  EVP_MD_CTX* const context_ = EVP_MD_CTX_new();
  std::mutex mutex_;
  std::condition_variable changed_;
  std::deque<std::span<const char>> queue_;
};

template <typename T>
void set(int socket, int level, int option, T value) {
  require(setsockopt(socket, level, option, &value, sizeof value) == 0, "set a socket option");
}

template <typename T>
void tell(int control, const T& value) {
  require(write(control, &value, sizeof value) == sizeof value, "write to the other end");
}

template <typename T>
T hear(int control) {
  T value;
  require(recv(control, &value, sizeof value, MSG_WAITALL) == sizeof value, "hear the other end");
  return value;
}

void attach(decltype(connect) how, int socket, const char* host, int port) {
  const sockaddr_in address{AF_INET, htons(port), {inet_addr(host)}, {}};
  require(how(socket, reinterpret_cast<const sockaddr*>(&address), sizeof address) == 0,
          "bind or connect");
}

void sendFiles(int data, int control, Hasher& hasher, const char* listFile, uint64_t window) {
  std::ifstream list(listFile);
  require(list.good() && window >= 2 * kChunk && window <= kSocketBuffer / 4, "use the arguments");
  uint64_t sent = 0;
  uint64_t taken = 0;
  for (std::string name; std::getline(list, name);) {
    const int file = open(name.c_str(), O_RDONLY);
    FileHeader header{{}, static_cast<uint64_t>(lseek(file, 0, SEEK_END))};
    name.copy(header.name, sizeof header.name - 1);
    void* mapped = mmap(nullptr, header.size, PROT_READ, MAP_SHARED, file, 0);
    require(mapped != MAP_FAILED, "map a listed file");
    tell(control, header);
    for (size_t at = 0; at < header.size; at += kChunk) {
      const std::span chunk(static_cast<char*>(mapped) + at, std::min(kChunk, header.size - at));
      hasher.add(chunk);
      for (sent += chunk.size(); sent - taken > window;) {
        taken = hear<uint64_t>(control);
      }
      for (size_t i = 0; i < chunk.size(); i += kBatch) {
        require(send(data, &chunk[i], std::min(kBatch, chunk.size() - i), 0) > 0, "send");
      }
    }
    tell(control, hasher.finish());
    munmap(mapped, header.size);
    close(file);
  }
  tell(control, FileHeader{});
  // To close with counts unread would reset the connection before the receiver is done with it.
  while (read(control, &taken, sizeof taken) > 0) {
  }
}

// Fills a chunk with messages, of which all but a file's last are `unit` bytes long.
void receiveChunk(int data, std::span<char> chunk, size_t unit) {
  static iovec places[kChunk / kDatagram];
  static mmsghdr messages[kChunk / kDatagram];
  size_t count = 0;
  for (size_t at = 0; at < chunk.size(); at += unit, count++) {
    places[count] = {&chunk[at], std::min(unit, chunk.size() - at)};
    messages[count].msg_hdr.msg_iov = &places[count];
    messages[count].msg_hdr.msg_iovlen = 1;
  }
  for (size_t done = 0; done < count;) {
    const int got = recvmmsg(data, messages + done, count - done, MSG_DONTWAIT, nullptr);
    require(got > 0 || errno == EAGAIN, "receive");
    done += std::max(got, 0);
    if (done < count) {
      usleep(kNapUs);
    }
  }
}

void receiveFiles(int data, int control, Hasher& hasher, size_t unit, size_t buffers) {
  std::vector<char> ring(buffers * kChunk);
  uint64_t taken = 0;
  size_t turn = 0;
  for (FileHeader header; (header = hear<FileHeader>(control)).name[0] != '\0';) {
    const int file = open(".partial", O_WRONLY | O_CREAT | O_TRUNC, 0644);
    for (size_t at = 0; at < header.size; at += kChunk) {
      const std::span chunk(&ring[turn++ % buffers * kChunk], std::min(kChunk, header.size - at));
      receiveChunk(data, chunk, unit);
      tell(control, taken += chunk.size());
      require(write(file, chunk.data(), chunk.size()) == std::ssize(chunk), "write a file");
      hasher.add(chunk);
    }
    require(hasher.finish() == hear<Digest>(control), "match the sender's hash");
    require(close(file) == 0 && rename(".partial", header.name) == 0, "publish a file");
  }
}

}  // namespace

int main(int argc, char** argv) {
  require(argc == 8, "understand the arguments");
  const char* group = argv[2];
  const int port = std::atoi(argv[3]);
  const char* receiver = argv[4];
  const bool parallel = std::atoi(argv[5]) != 0;
  Hasher& hasher = *new Hasher(parallel);  // Never destroyed, since its thread never ends.
  const int data = socket(AF_INET, SOCK_DGRAM, 0);
  const int control = socket(AF_INET, SOCK_STREAM, 0);
  set(control, IPPROTO_TCP, TCP_NODELAY, 1);

  if (std::string(argv[1]) == "send") {
    attach(connect, control, receiver, port);
    // The data leaves by the interface that leads to the receiver, whatever the default route is.
    sockaddr_in own;
    socklen_t length = sizeof own;
    getsockname(control, reinterpret_cast<sockaddr*>(&own), &length);
    set(data, IPPROTO_IP, IP_MULTICAST_IF, own.sin_addr);
    set(data, IPPROTO_IP, IP_MULTICAST_LOOP, 0);
    set(data, SOL_SOCKET, SO_SNDBUFFORCE, kSocketBuffer);
    set(data, SOL_UDP, UDP_SEGMENT, int{kDatagram});
    attach(connect, data, group, port);
    sendFiles(data, control, hasher, argv[6], std::atoll(argv[7]));
  } else {
    const bool batches = std::string(argv[7]) == "batches";
    require(chdir(argv[6]) == 0, "use the directory");
    set(data, SOL_SOCKET, SO_RCVBUFFORCE, kSocketBuffer);
    set(data, SOL_UDP, UDP_GRO, int{batches});
    set(data, IPPROTO_IP, IP_ADD_MEMBERSHIP, ip_mreq{{inet_addr(group)}, {inet_addr(receiver)}});
    attach(bind, data, group, port);
    set(control, SOL_SOCKET, SO_REUSEADDR, 1);
    attach(bind, control, receiver, port);
    require(listen(control, 1) == 0, "listen");
    std::fputs("ready\n", stderr);
    receiveFiles(data, accept(control, nullptr, nullptr), hasher, batches ? kBatch : kDatagram,
                 parallel ? kChunksAhead : 1);
  }
}
