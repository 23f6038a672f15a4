// A file sender and receiver on NRL's libnorm, which Debian ships without programs.
// Both run until they are stopped, so that the sender stays to repair.
//
//   norm-peer send    GROUP PORT INTERFACE LIST-FILE BITS-PER-SECOND FEC-ID PARITY-UNASKED
//   norm-peer receive GROUP PORT INTERFACE DIRECTORY nack|silent
#include <normApi.h>
#include <sys/resource.h>
#include <unistd.h>

#include <cstdio>
#include <cstdlib>
#include <filesystem>
#include <fstream>
#include <string>

namespace {

constexpr unsigned kSocketBuffer = 4 << 20;
// A receiver allocates this at its first packet: a much larger one stalls it, and costs repairs.
constexpr unsigned kBlockBuffer = 8 << 20;
constexpr unsigned short kWindow = 16000;  // Objects; libnorm keeps a file open for each.
constexpr unsigned short kSegment = 1400;
constexpr unsigned short kBlock = 64;
constexpr unsigned short kParity = 16;

void require(bool done, const char* what) {
  if (!done) {
    std::fprintf(stderr, "norm-peer: cannot %s\n", what);
    std::exit(1);
  }
}

void send(NormInstanceHandle norm, NormSessionHandle session, char** args) {
  std::ifstream list(args[0]);
  require(list.good(), "read the list of files");
  NormSetTxRate(session, std::atof(args[1]));
  NormSetFlowControl(session, 0);
  NormSetGrttEstimate(session, 0.001);
  NormSetGrttMax(session, 0.002);
  NormSetGroupSize(session, 30);
  NormSetTxCacheBounds(session, NormSize{1} << 40, kWindow, kWindow);
  require(NormStartSender(session, NormGetRandomSessionId(), kBlockBuffer, kSegment, kBlock,
                          kParity, std::atoi(args[2])),
          "start the sender");
  NormSetAutoParity(session, std::atoi(args[3]));
  NormSetTxSocketBuffer(session, kSocketBuffer);

  NormEvent event;
  for (std::string name; std::getline(list, name);) {
    require(std::filesystem::is_regular_file(name), "find a listed file");
    while (NormFileEnqueue(session, name.c_str(), name.data(), name.size()) == NORM_OBJECT_INVALID) {
      require(NormGetNextEvent(norm, &event), "wait for room in the queue");
    }
  }
  while (NormGetNextEvent(norm, &event)) {
  }
}

// INFO is the file's name. Whatever follows a NUL is some other program's business.
void publish(NormObjectHandle object, const std::filesystem::path& directory) {
  static char info[65536];
  info[NormObjectGetInfo(object, info, sizeof info - 1)] = '\0';
  const std::string name = info;
  require(!name.empty() && name[0] != '/' && ("/" + name).find("/../") == std::string::npos,
          "use a file's name");
  const std::filesystem::path path = directory / name;
  std::filesystem::create_directories(path.parent_path());
  require(NormFileRename(object, path.c_str()), "rename a file");
}

void receive(NormInstanceHandle norm, NormSessionHandle session, char** args) {
  require(NormSetCacheDirectory(norm, args[0]), "use the directory");
  NormSetRxCacheLimit(session, kWindow);
  NormSetDefaultSyncPolicy(session, NORM_SYNC_ALL);
  NormSetSilentReceiver(session, std::string(args[1]) == "silent");
  require(NormStartReceiver(session, kBlockBuffer), "start the receiver");
  NormSetRxSocketBuffer(session, kSocketBuffer);
  std::fputs("ready\n", stderr);

  NormEvent event;
  while (NormGetNextEvent(norm, &event)) {
    if (event.type == NORM_RX_OBJECT_COMPLETED) {
      publish(event.object, args[0]);
    } else if (event.type == NORM_RX_OBJECT_ABORTED) {
      std::fputs("a file was aborted\n", stderr);
    }
  }
}

}  // namespace

int main(int argc, char** argv) {
  const bool sends = argc == 9 && std::string(argv[1]) == "send";
  require(sends || (argc == 7 && std::string(argv[1]) == "receive"), "understand the arguments");
  rlimit files;
  getrlimit(RLIMIT_NOFILE, &files);
  files.rlim_cur = files.rlim_max;
  setrlimit(RLIMIT_NOFILE, &files);

  NormInstanceHandle norm = NormCreateInstance();
  NormSessionHandle session = NormCreateSession(norm, argv[2], std::atoi(argv[3]), getpid());
  require(session != NORM_SESSION_INVALID && NormSetMulticastInterface(session, argv[4]),
          "open the session");
  (sends ? send : receive)(norm, session, argv + 5);
}
