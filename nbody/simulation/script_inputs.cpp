#include "nbody/simulation/script_inputs.hpp"

#include <filesystem>
#include <fstream>

#include "checkpoint/bytes.hpp"

namespace starstream::nbody {

std::optional<std::uint64_t> hash_file(const std::string& path) {
    std::error_code unreadable;
    if (!std::filesystem::is_regular_file(path, unreadable)) return std::nullopt;
    std::ifstream file(path, std::ios::binary);
    std::string block(std::size_t{1} << 20, '\0');
    checkpoint::Writer hashes;
    while (file.read(block.data(), std::ssize(block)).gcount() > 0)
        hashes.u64(checkpoint::hash({block.data(), static_cast<std::size_t>(file.gcount())}));
    return checkpoint::hash(hashes.bytes());
}

}  // namespace starstream::nbody
