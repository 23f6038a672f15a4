// A file sender and receiver on NRL's libnorm, which Debian ships without programs.
// Both run until they are stopped, so that the sender stays to repair.
//
//   norm-peer send    GROUP PORT INTERFACE LIST-FILE BITS-PER-SECOND [NAME=NUMBER ...]
//   norm-peer receive GROUP PORT INTERFACE DIRECTORY nack|silent     [NAME=NUMBER ...]
//
// Both take the same settings, and each uses those that concern it.
//
// Every call into libnorm stops its protocol thread and starts it again, which costs more than a
// small file does. So calls are made in batches, under one stop.
#include <fcntl.h>
#include <normApi.h>
#include <sys/mman.h>
#include <sys/resource.h>
#include <unistd.h>

#include <cstdio>
#include <cstdlib>
#include <filesystem>
#include <fstream>
#include <map>
#include <string>
#include <vector>

namespace {

std::map<std::string, long> settings = {
    {"segment", 1400},
    {"block", 64},
    // libnorm computes this much parity for every block, wanted or not. With 0 it resends instead.
    {"parity", 16},
    {"unasked", 0},  // How much of that parity is sent with the block.
    {"fec-id", 5},
    {"tx-cache", 16000},  // Objects that can still be repaired.
    {"rx-cache", 16000},
    {"socket-kb", 4096},
    // A receiver allocates this at its first packet: a much larger one stalls it, and costs repairs.
    {"buffer-kb", 8192},
    {"grtt-us", 1000},  // The first estimate of the round trip. It may grow to twice this.
    {"backoff", 4},     // Round trips over which receivers spread their NACKs.
    {"flow-control", 0},
    // 1 sends from memory and receives into it, which spares a system call for each segment.
    {"memory", 0},
    {"nap-us", 1000},  // The pause in which the next batch of events gathers.
};

constexpr size_t kWorthMapping = 1 << 20;  // A smaller file is quicker to read.
constexpr size_t kFilesInBatch = 128;

struct File {
  std::string name;
  const char* content;  // Null if libnorm reads the file itself.
  size_t size;
};

void require(bool done, const char* what) {
  if (!done) {
    std::fprintf(stderr, "norm-peer: cannot %s\n", what);
    std::exit(1);
  }
}

void readSetting(const std::string& word) {
  const size_t equals = word.find('=');
  const auto setting = settings.find(word.substr(0, equals));
  require(equals != std::string::npos && setting != settings.end(), "understand a setting");
  setting->second = std::stol(word.substr(equals + 1));
}

// Waits for an event, and handles all that have gathered.
template <typename Handler>
void takeEvents(NormInstanceHandle norm, Handler handle) {
  usleep(settings.at("nap-us"));
  NormEvent event;
  if (NormGetNextEvent(norm, &event)) {
    NormSuspendInstance(norm);
    do {
      handle(event);
    } while (NormGetNextEvent(norm, &event, false));
    NormResumeInstance(norm);
  }
}

void skipEvents(NormInstanceHandle norm) {
  takeEvents(norm, [](const NormEvent&) {});
}

// The memory is kept to the end, for repairs.
File load(const std::string& name) {
  const int file = open(name.c_str(), O_RDONLY);
  require(file >= 0, "find a listed file");
  const size_t size = lseek(file, 0, SEEK_END);
  void* content = nullptr;
  if (settings.at("memory") && size >= kWorthMapping) {
    content = mmap(nullptr, size, PROT_READ, MAP_SHARED, file, 0);
    require(content != MAP_FAILED, "map a listed file");
  } else if (settings.at("memory")) {
    content = std::malloc(size);
    require(pread(file, content, size, 0) == static_cast<ssize_t>(size), "read a listed file");
  }
  close(file);
  return {name, static_cast<const char*>(content), size};
}

void enqueue(NormInstanceHandle norm, NormSessionHandle session, const std::vector<File>& batch) {
  NormSuspendInstance(norm);
  for (const auto& [name, content, size] : batch) {
    while ((content ? NormDataEnqueue(session, content, size, name.data(), name.size())
                    : NormFileEnqueue(session, name.c_str(), name.data(), name.size())) ==
           NORM_OBJECT_INVALID) {
      NormResumeInstance(norm);
      skipEvents(norm);  // One of them says that there is room again.
      NormSuspendInstance(norm);
    }
  }
  NormResumeInstance(norm);
}

void send(NormInstanceHandle norm, NormSessionHandle session, char** args) {
  std::ifstream list(args[0]);
  require(list.good(), "read the list of files");
  NormSetTxRate(session, std::atof(args[1]));
  NormSetFlowControl(session, settings.at("flow-control"));
  NormSetGrttEstimate(session, settings.at("grtt-us") * 1e-6);
  NormSetGrttMax(session, settings.at("grtt-us") * 2e-6);
  NormSetBackoffFactor(session, settings.at("backoff"));
  NormSetGroupSize(session, 10);  // The least that the protocol can state.
  NormSetTxCacheBounds(session, NormSize{1} << 40, settings.at("tx-cache"), settings.at("tx-cache"));
  require(NormStartSender(session, NormGetRandomSessionId(), settings.at("buffer-kb") << 10,
                          settings.at("segment"), settings.at("block"), settings.at("parity"),
                          settings.at("fec-id")),
          "start the sender");
  NormSetAutoParity(session, settings.at("unasked"));
  NormSetTxSocketBuffer(session, settings.at("socket-kb") << 10);

  while (list) {
    std::vector<File> batch;
    for (std::string name; batch.size() < kFilesInBatch && std::getline(list, name);) {
      batch.push_back(load(name));
    }
    enqueue(norm, session, batch);
  }
  while (true) {
    skipEvents(norm);
  }
}

// INFO is the file's name. Whatever follows a NUL is some other program's business.
std::string pathOf(NormObjectHandle object, const std::filesystem::path& directory) {
  static char info[65536];
  info[NormObjectGetInfo(object, info, sizeof info - 1)] = '\0';
  const std::string name = info;
  require(!name.empty() && name[0] != '/' && ("/" + name).find("/../") == std::string::npos,
          "use a file's name");
  const std::filesystem::path path = directory / name;
  if (name.find('/') != std::string::npos) {
    std::filesystem::create_directories(path.parent_path());
  }
  return path;
}

void store(const File& received) {
  const int file = creat(received.name.c_str(), 0644);
  require(write(file, received.content, received.size) == static_cast<ssize_t>(received.size) &&
              close(file) == 0,
          "write a file");
  delete[] received.content;
}

void receive(NormInstanceHandle norm, NormSessionHandle session, char** args) {
  require(NormSetCacheDirectory(norm, args[0]), "use the directory");
  NormSetRxCacheLimit(session, settings.at("rx-cache"));
  NormSetDefaultSyncPolicy(session, NORM_SYNC_ALL);
  NormSetSilentReceiver(session, std::string(args[1]) == "silent");
  require(NormStartReceiver(session, settings.at("buffer-kb") << 10), "start the receiver");
  NormSetRxSocketBuffer(session, settings.at("socket-kb") << 10);
  std::fputs("ready\n", stderr);

  while (true) {
    std::vector<File> inMemory;
    takeEvents(norm, [&](const NormEvent& event) {
      if (event.type == NORM_RX_OBJECT_ABORTED) {
        std::fputs("a file was aborted\n", stderr);
      } else if (event.type == NORM_RX_OBJECT_COMPLETED) {
        const std::string path = pathOf(event.object, args[0]);
        if (NormObjectGetType(event.object) == NORM_OBJECT_FILE) {
          require(NormFileRename(event.object, path.c_str()), "rename a file");
        } else {
          const size_t size = NormObjectGetSize(event.object);
          inMemory.push_back({path, NormDataDetachData(event.object), size});
        }
      }
    });
    for (const File& file : inMemory) {
      store(file);  // libnorm is receiving again meanwhile.
    }
  }
}

}  // namespace

int main(int argc, char** argv) {
  const std::string role = argc >= 7 ? argv[1] : "";
  require(role == "send" || role == "receive", "understand the arguments");
  for (int i = 7; i < argc; i++) {
    readSetting(argv[i]);
  }
  rlimit files;  // libnorm keeps a file open for each object in its cache.
  getrlimit(RLIMIT_NOFILE, &files);
  files.rlim_cur = files.rlim_max;
  setrlimit(RLIMIT_NOFILE, &files);

  NormInstanceHandle norm = NormCreateInstance();
  NormSessionHandle session = NormCreateSession(norm, argv[2], std::atoi(argv[3]), getpid());
  require(session != NORM_SESSION_INVALID && NormSetMulticastInterface(session, argv[4]),
          "open the session");
  (role == "send" ? send : receive)(norm, session, argv + 5);
}
