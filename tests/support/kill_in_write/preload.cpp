// With LD_PRELOAD, kills a program inside the writing of a file, which is too brief to hit from outside.
// KILL_IN_WRITE=N sends SIGKILL in place of the Nth call to fsync or rename. A file that was about to
// be synced loses its second half.
#include <dlfcn.h>
#include <sys/stat.h>
#include <unistd.h>

#include <atomic>
#include <csignal>
#include <cstdlib>

namespace {

bool is_fatal_call() {
    static std::atomic<long> calls = 0;
    const char* const fatal = std::getenv("KILL_IN_WRITE");
    return fatal != nullptr && ++calls == std::strtol(fatal, nullptr, 10);
}

template <typename Function>
Function* original(const char* name) {
    return reinterpret_cast<Function*>(dlsym(RTLD_NEXT, name));
}

}  // namespace

extern "C" {

[[gnu::visibility("default")]] int fsync(int fd) {
    struct stat file = {};
    if (is_fatal_call() && fstat(fd, &file) == 0 && ftruncate(fd, file.st_size / 2) == 0) std::raise(SIGKILL);
    return original<int(int)>("fsync")(fd);
}

[[gnu::visibility("default")]] int rename(const char* from, const char* to) {
    if (is_fatal_call()) std::raise(SIGKILL);
    return original<int(const char*, const char*)>("rename")(from, to);
}
}
