// A stand-in for the Windows BOINC client, of which Debian has no build. It makes the shared memory that its
// argument names, and starts a task in the working folder as the client does. Each line of input is an order,
// and is answered with a line of tags that describe the task.
//
//   start COMMAND_LINE    send MESSAGE    stop_heartbeat    look
#include <app_ipc.h>
#include <fmt/core.h>
#include <shmem.h>

#include <algorithm>
#include <array>
#include <atomic>
#include <bit>
#include <cstdint>
#include <iostream>
#include <string>
#include <thread>

namespace {

class Client {
public:
    explicit Client(const std::string& name) {
        create_shmem((SHM_PREFIX + name).c_str(), sizeof(SHARED_MEM), reinterpret_cast<void**>(&memory_));
        heart_ = std::jthread([this](const std::stop_token& stop) {
            for (; !stop.stop_requested(); Sleep(1000)) memory_->heartbeat.send_msg("<heartbeat/>");
        });
    }
    ~Client() { TerminateProcess(task_.hProcess, 1); }
    Client(const Client&) = delete;
    Client& operator=(const Client&) = delete;

    void obey(const std::string& line) {
        std::string rest = line.substr(line.find(' ') + 1);
        if (line.starts_with("start ")) {
            STARTUPINFOA start{};
            start.cb = sizeof start;
            CreateProcessA(nullptr, rest.data(), nullptr, nullptr, FALSE,
                           CREATE_NEW_PROCESS_GROUP | CREATE_NO_WINDOW | CREATE_SUSPENDED, nullptr, nullptr,
                           &start, &task_);
            SetPriorityClass(task_.hProcess, IDLE_PRIORITY_CLASS);  // Wine ignores it among the flags
            ResumeThread(task_.hThread);
        } else if (line.starts_with("send ")) {
            memory_->process_control_request.send_msg_overwrite(rest.c_str());
        } else if (line == "stop_heartbeat") {
            heart_.request_stop();
        }
    }

    std::string description() {
        std::array<char, MSG_CHANNEL_SIZE> message{};
        if (memory_->app_status.get_msg(message.data())) status_ = message.data();
        if (memory_->graphics_reply.get_msg(message.data())) graphics_ = message.data();
        DWORD code = STILL_ACTIVE;
        GetExitCodeProcess(task_.hProcess, &code);
        FILETIME unused{};
        FILETIME user{};
        GetProcessTimes(task_.hProcess, &unused, &unused, &unused, &user);
        std::string text = fmt::format(
            "<client_pid>{}</client_pid><exit_code>{}</exit_code><priority>{}</priority>"
            "<thread_priority>{}</thread_priority><user_ticks>{}</user_ticks>{}{}",
            GetCurrentProcessId(), code, GetPriorityClass(task_.hProcess), GetThreadPriority(task_.hThread),
            std::bit_cast<std::uint64_t>(user), status_, graphics_);
        std::erase(text, '\n');
        return text;
    }

private:
    SHARED_MEM* memory_ = nullptr;
    PROCESS_INFORMATION task_{};
    std::string status_;
    std::string graphics_;
    std::jthread heart_;
};

}  // namespace

int main(int /*argc*/, char** argv) {
    Client client(argv[1]);
    for (std::string line; std::getline(std::cin, line);) {
        client.obey(line);
        std::cout << client.description() << '\n' << std::flush;
    }
}
