// The only file that uses cpp-httplib, or a socket.
#include "view/server.hpp"

#ifdef _WIN32
#define CPPHTTPLIB_IDLE_INTERVAL_USECOND 200000  // there the listener polls
#else
#define CPPHTTPLIB_USE_POLL  // select() fails in a process with a thousand open files
#define CPPHTTPLIB_SEND_FLAGS MSG_NOSIGNAL
#endif
// Its own pool is never made. This drops that code, which needs a newer C++ runtime than volunteers may have.
#define CPPHTTPLIB_THREAD_POOL_COUNT (std::abort(), 0)
#define CPPHTTPLIB_LISTEN_BACKLOG 64
#define CPPHTTPLIB_HEADER_MAX_LENGTH 65536  // a browser sends the cookies of every local server

#include <fmt/core.h>
#include <httplib.h>

#include <algorithm>
#include <atomic>
#include <cerrno>
#include <future>
#include <list>
#include <utility>

#include "common/error.hpp"

namespace starstream::view {
namespace {

constexpr const char* loopback = "127.0.0.1";
constexpr std::size_t most_connections = 32;
constexpr std::size_t most_request_bytes = std::size_t{128} << 10;

/// A connection waits for its browser in so many naps, after each of which it can be cut.
constexpr int most_naps = 200;
constexpr time_t nap_microseconds = 50'000;

/// A socket that is ready takes this much without blocking.
constexpr std::size_t piece_bytes = 16 << 10;

/// The library's default would share a port that is in use, and say nothing.
void claim_port(socket_t socket) {
#ifdef _WIN32
    constexpr int option = SO_EXCLUSIVEADDRUSE;
#else
    constexpr int option = SO_REUSEADDR;  // it only overlooks an earlier run's closed connections
#endif
    const int on = 1;
    setsockopt(socket, SOL_SOCKET, option, reinterpret_cast<const char*>(&on), sizeof on);
}

/// A thread for each connection. So there is none without a browser, and a silent one holds up no other.
class ThreadPerConnection final : public httplib::TaskQueue {
public:
    bool enqueue(std::function<void()> serve) override {
        running_.remove_if([](const std::future<void>& each) {
            return each.wait_for(std::chrono::seconds(0)) == std::future_status::ready;
        });
        if (running_.size() >= most_connections) return false;
        try {
            running_.push_back(std::async(std::launch::async, std::move(serve)));
        } catch (const std::system_error&) {
            return false;
        }
        return true;
    }

    void shutdown() override { running_.clear(); }

private:
    std::list<std::future<void>> running_;
};

/// The library would hold a request of any length in memory, and wait for a browser even as it closes.
class BoundedStream final : public httplib::Stream {
public:
    BoundedStream(socket_t socket, const std::atomic<bool>& closing)
        : inner_(socket, 0, nap_microseconds, 0, nap_microseconds), closing_(closing) {}

    ssize_t read(char* bytes, size_t size) override {
        asked_ += size;
        return asked_ > most_request_bytes ? -1 : patiently([&] { return inner_.read(bytes, size); });
    }
    ssize_t write(const char* bytes, size_t size) override {
        return patiently([&] { return inner_.write(bytes, std::min(size, piece_bytes)); });
    }
    [[nodiscard]] bool is_readable() const override { return !closing_; }
    [[nodiscard]] bool is_writable() const override { return !closing_; }
    void get_remote_ip_and_port(std::string& /*ip*/, int& /*port*/) const override {}
    void get_local_ip_and_port(std::string& /*ip*/, int& /*port*/) const override {}
    [[nodiscard]] socket_t socket() const override { return inner_.socket(); }

private:
    ssize_t patiently(const auto& transfer) const {
        ssize_t bytes = -1;
        for (int naps = 0; bytes < 0 && naps < most_naps && !closing_; ++naps) bytes = transfer();
        return bytes;
    }

    httplib::detail::SocketStream inner_;
    const std::atomic<bool>& closing_;
    std::size_t asked_ = 0;
};

void refuse(httplib::Response& response, int status, const char* reason) {
    response.status = status;
    response.set_content(reason, "text/plain");
}

void respond(const httplib::Request& request, httplib::Response& response, const Server::Answer& answer) {
    if (request.get_header_value_count("Host") != 1 || !is_local_host(request.get_header_value("Host")))
        return refuse(response, 403, "The view answers only at 127.0.0.1 or localhost.\n");
    if (request.method != "GET" && request.method != "HEAD") {
        response.set_header("Allow", "GET, HEAD");
        return refuse(response, 405, "The view is read-only.\n");
    }
    const std::optional<Reply> reply = answer(request.path);
    if (!reply) return refuse(response, 404, "The view has no such page.\n");
    // A notebook frames the page itself, and no other site may load what the page loads.
    if (request.path != "/") response.set_header("Cross-Origin-Resource-Policy", "same-origin");
    response.set_content_provider(
        reply->body->size(), reply->media_type,
        [body = reply->body](size_t offset, size_t length, httplib::DataSink& sink) {
            return offset + length <= body->size() && sink.write(body->data() + offset, length);
        });
}

}  // namespace

bool is_local_host(std::string_view host) {
    std::string name(host);
    if (const std::size_t end = name.find_last_not_of("0123456789"); end != name.npos && name[end] == ':')
        name.resize(end);
    for (char& c : name) c = c >= 'A' && c <= 'Z' ? static_cast<char>(c - 'A' + 'a') : c;
    return name == loopback || name == "localhost" || name == "[::1]";
}

class Server::Listener final : public httplib::Server {
public:
    Listener(int port, Answer answer) {
        new_task_queue = [] { return new ThreadPerConnection; };
        set_socket_options(claim_port);
        set_tcp_nodelay(true);
        set_default_headers({{"Cache-Control", "no-store"}, {"X-Content-Type-Options", "nosniff"}});
        set_pre_routing_handler([answer = std::move(answer)](const auto& request, auto& response) {
            respond(request, response, answer);
            return HandlerResponse::Handled;
        });
        claim(port);
        try {
            listening_ = std::async(std::launch::async, [this] { listen_after_bind(); });
        } catch (const std::system_error& error) {
            close_port();
            throw InputError(fmt::format("the view cannot start a thread: {}", error.what()));
        }
    }

    ~Listener() override {
        closing_ = true;
        close_port();
        listening_.wait();
    }

    [[nodiscard]] int port() const { return port_; }

private:
    void claim(int port) {
        errno = 0;
        if (port == 0) {
            port_ = bind_to_any_port(loopback, AI_NUMERICHOST);
            if (port_ < 0)
                throw InputError(fmt::format("the view cannot listen on any port of {}", loopback));
            return;
        }
        port_ = port;
        if (bind_to_port(loopback, port, AI_NUMERICHOST)) return;
        throw InputError(fmt::format(
            "the view cannot have port {} of {}, which is {}; give another, or none for any free one", port,
            loopback, errno == EACCES ? "only for the system's use" : "already in use"));
    }

    /// The library's stop() does nothing until its thread has begun to listen.
    void close_port() {
        const socket_t socket = svr_sock_.exchange(INVALID_SOCKET);
        if (socket == INVALID_SOCKET) return;
        httplib::detail::shutdown_socket(socket);
        httplib::detail::close_socket(socket);
    }

    /// One request for each connection, which the destructor can cut.
    bool process_and_close_socket(socket_t socket) override {
        const httplib::detail::scope_exit close([&] {
            httplib::detail::shutdown_socket(socket);
            httplib::detail::close_socket(socket);
        });
        BoundedStream stream(socket, closing_);
        bool closed = false;
        return process_request(stream, loopback, 0, loopback, port_, true, closed, nullptr);
    }

    int port_ = 0;
    std::atomic<bool> closing_ = false;
    std::future<void> listening_;
};

Server::Server(int port, Answer answer) : listener_(std::make_unique<Listener>(port, std::move(answer))) {}
Server::~Server() = default;

std::string Server::address() const { return fmt::format("http://{}:{}/", loopback, listener_->port()); }

}  // namespace starstream::view
