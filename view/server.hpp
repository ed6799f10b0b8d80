#pragma once

#include <functional>
#include <memory>
#include <optional>
#include <string>
#include <string_view>

#include "view/reply.hpp"

namespace starstream::view {

/// Whether a request's Host header names this computer's loopback, at any port. A web site that points its
/// own name at 127.0.0.1 cannot send such a header.
[[nodiscard]] bool is_local_host(std::string_view host);

/// A read-only HTTP server on 127.0.0.1, on threads of its own.
class Server {
public:
    /// Gives the reply for a path, or none. Several threads may call it at once.
    using Answer = std::function<std::optional<Reply>(std::string_view path)>;

    /// Port 0 is any free one. Throws InputError if it cannot listen.
    Server(int port, Answer answer);

    /// Cuts every connection, and so waits for no browser.
    ~Server();
    Server(const Server&) = delete;
    Server& operator=(const Server&) = delete;

    /// As http://127.0.0.1:PORT/.
    [[nodiscard]] std::string address() const;

private:
    class Listener;
    std::unique_ptr<Listener> listener_;
};

}  // namespace starstream::view
