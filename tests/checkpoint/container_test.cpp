#include "checkpoint/container.hpp"

#include <gmock/gmock.h>

#include <bit>
#include <random>
#include <string>

namespace starstream::checkpoint {
namespace {

using namespace std::string_literals;

Contents random_contents(std::mt19937_64& random) {
    const auto noise = [&](std::size_t most) {
        std::string bytes(random() % most, '\0');
        for (char& byte : bytes) byte = static_cast<char>(random());
        return bytes;
    };
    return {.application = noise(12), .identity = random(), .invocation = noise(40), .state = noise(600)};
}

TEST(Bytes, NumbersAreLittleEndianAndUnpadded) {
    Writer writer;
    writer.boolean(true);
    writer.u32(0x01020304);
    writer.i64(-2);
    writer.f64(1.0);
    writer.text("ab");
    EXPECT_EQ(writer.bytes(),
              "\1\4\3\2\1\xfe\xff\xff\xff\xff\xff\xff\xff\0\0\0\0\0\0\xf0\x3f\2\0\0\0\0\0\0\0ab"s);
}

TEST(Bytes, DoublesKeepEveryBit) {
    std::mt19937_64 random(1);
    std::vector<double> values(5000);  // NaNs and subnormals among them
    for (double& value : values) value = std::bit_cast<double>(random());
    Writer first;
    first.f64s(values);
    Reader reader(first.bytes());
    Writer second;
    second.f64s(reader.f64s());
    EXPECT_THROW(static_cast<void>(reader.boolean()), CheckpointError);
    EXPECT_EQ(first.bytes(), second.bytes());
}

TEST(Bytes, ACountBeyondTheEndIsRefusedBeforeAnythingIsAllocated) {
    Writer writer;
    writer.u64(std::uint64_t{1} << 61);
    EXPECT_THROW(static_cast<void>(Reader(writer.bytes()).f64s()), CheckpointError);
    EXPECT_THROW(static_cast<void>(Reader(writer.bytes()).text()), CheckpointError);
}

TEST(Bytes, ALaterLayoutIsRefused) {
    Writer writer;
    writer.u32(3);
    EXPECT_EQ(Reader(writer.bytes()).version(3), 3);
    EXPECT_THROW(Reader(writer.bytes()).version(2), CheckpointError);
}

TEST(Bytes, TheHashIsXxh3) { EXPECT_EQ(hash(""), 0x2D06800538D394C2); }

TEST(Container, ReturnsWhatWentIn) {
    std::mt19937_64 random(2);
    for (int trial = 0; trial < 200; ++trial) {
        const Contents contents = random_contents(random);
        EXPECT_EQ(decode(encode(contents)), contents);
    }
}

TEST(Container, EveryCutAndEveryFlippedBitIsDetected) {
    std::mt19937_64 random(3);
    for (int trial = 0; trial < 5; ++trial) {
        const std::string whole = encode(random_contents(random));
        ASSERT_THROW(static_cast<void>(decode(whole + '\0')), CheckpointError);
        for (std::size_t i = 0; i < whole.size(); ++i) {
            ASSERT_THROW(static_cast<void>(decode(whole.substr(0, i))), CheckpointError) << i;
            for (int bit = 0; bit < 8; ++bit) {
                std::string flipped = whole;
                flipped[i] = static_cast<char>(flipped[i] ^ (1 << bit));
                ASSERT_THROW(static_cast<void>(decode(flipped)), CheckpointError) << i;
            }
        }
    }
}

}  // namespace
}  // namespace starstream::checkpoint
