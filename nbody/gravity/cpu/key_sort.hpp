#pragma once

#include <cstdint>
#include <functional>
#include <span>
#include <vector>

#include "common/thread_pool.hpp"

namespace starstream::nbody {

/// A parallel sample sort of indices by 64-bit keys. Equal keys stay in index order, so the result
/// does not depend on the samples or the threads.
class KeySort {
public:
    /// Writes the keys of the indices from `begin` to `end`, starting at `keys[0]`.
    using MakeKeys = std::function<void(int begin, int end, std::uint64_t* keys)>;
    /// Told that the ranks from `begin` to `end` are final, on the thread that sorted them.
    using Sorted = std::function<void(int begin, int end)>;

    KeySort(ThreadPool& threads, int count);

    void sort(const MakeKeys& make_keys, const Sorted& sorted);

    [[nodiscard]] std::span<const std::uint64_t> keys() const { return keys_; }
    [[nodiscard]] std::span<const std::uint32_t> order() const { return order_; }

    struct Item {
        std::uint64_t key;
        std::uint32_t index;
    };

private:
    void choose_splitters(const MakeKeys& make_keys);
    void distribute(int chunk, const MakeKeys& make_keys);
    void sort_bucket(int bucket, int thread, const Sorted& sorted);

    ThreadPool& threads_;
    int count_;
    int buckets_;
    int chunk_size_;
    int chunks_;
    std::vector<std::uint64_t> splitters_;  ///< the least key of each bucket
    std::vector<std::uint8_t> bucket_of_;
    std::vector<Item> items_;                 ///< each chunk's, in order of bucket
    std::vector<int> starts_;                 ///< of each bucket within each chunk
    std::vector<std::vector<Item>> scratch_;  ///< for each thread
    std::vector<std::uint64_t> keys_;
    std::vector<std::uint32_t> order_;
};

}  // namespace starstream::nbody
