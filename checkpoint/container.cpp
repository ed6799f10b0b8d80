#include "checkpoint/container.hpp"

namespace starstream::checkpoint {
namespace {

constexpr std::string_view magic = "STARCKPT";
constexpr std::uint32_t container_version = 1;
constexpr std::size_t checksum_size = sizeof(std::uint64_t);

}  // namespace

// The file is made around the state, in its spare capacity, since a copy would be the run's peak of memory.
std::string encode(Contents contents) {
    Writer writer;
    writer.u64(Reader(magic).u64());
    writer.u32(container_version);
    writer.u32(contents.arithmetic);
    writer.u64(contents.identity);
    writer.text(contents.application);
    writer.text(contents.invocation);
    writer.u64(contents.state.size());
    std::string bytes = std::move(contents.state);
    bytes.insert(0, writer.bytes());
    Writer checksum;
    checksum.u64(hash(bytes));
    bytes += checksum.bytes();
    return bytes;
}

Contents decode(std::string_view bytes) {
    if (!looks_like_checkpoint(bytes)) throw CheckpointError("it is no Starstream checkpoint");
    if (bytes.size() < magic.size() + checksum_size) throw CheckpointError("it is cut short");
    const std::string_view summed = bytes.substr(0, bytes.size() - checksum_size);
    if (Reader(bytes.substr(summed.size())).u64() != hash(summed)) {
        throw CheckpointError("it is damaged or cut short");
    }

    Reader reader(summed.substr(magic.size()));
    reader.version(container_version);
    Contents contents;
    contents.arithmetic = reader.u32();
    contents.identity = reader.u64();
    contents.application = reader.text();
    contents.invocation = reader.text();
    contents.state = reader.text();
    return contents;
}

bool has_later_container(std::string_view bytes) {
    return bytes.size() >= magic.size() + sizeof container_version &&
           Reader(bytes.substr(magic.size())).u32() > container_version;
}

bool looks_like_checkpoint(std::string_view bytes) {
    return magic.starts_with(bytes.substr(0, magic.size()));
}

}  // namespace starstream::checkpoint
