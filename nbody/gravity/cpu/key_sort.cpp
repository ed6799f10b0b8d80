#include "nbody/gravity/cpu/key_sort.hpp"

#include <algorithm>
#include <array>
#include <bit>

namespace starstream::nbody {
namespace {

using Item = KeySort::Item;

constexpr int most_buckets = 256;
constexpr int samples_per_bucket = 4;
constexpr int short_run = 12;

/// Radix sort from the top, on digits fitted to the keys' range, since Morton keys are clustered.
/// It leaves runs of up to `short_run` items that share a digit unsorted.
// NOLINTNEXTLINE(misc-no-recursion): each level takes at least four of the 64 bits
void sort_roughly(Item* items, Item* spare, int count) {
    std::uint64_t least = items[0].key;
    std::uint64_t most = least;
    for (int i = 1; i < count; ++i) {
        least = std::min(least, items[i].key);
        most = std::max(most, items[i].key);
    }
    if (least == most) return;

    constexpr int most_bits = 11;
    const int bits = std::min(static_cast<int>(std::bit_width(static_cast<unsigned>(count))) + 1, most_bits);
    const int shift = std::max(static_cast<int>(std::bit_width(most - least)) - bits, 0);
    const int digits = static_cast<int>((most - least) >> shift) + 1;
    std::array<int, (1 << most_bits) + 1> end;
    std::fill_n(end.begin(), digits + 1, 0);
    for (int i = 0; i < count; ++i) {
        spare[i] = items[i];
        ++end[((items[i].key - least) >> shift) + 1];
    }
    int longest = 0;
    for (int digit = 1; digit <= digits; ++digit) {
        longest = std::max(longest, end[digit]);
        end[digit] += end[digit - 1];
    }
    for (int i = 0; i < count; ++i) items[end[(spare[i].key - least) >> shift]++] = spare[i];
    if (longest <= short_run) return;
    for (int digit = 0, begin = 0; digit < digits; begin = end[digit++]) {
        if (end[digit] - begin > short_run) sort_roughly(items + begin, spare, end[digit] - begin);
    }
}

/// Insertion sort, for items that are nearly in order.
void sort_finely(const Item* items, int count, std::uint64_t* keys, std::uint32_t* order) {
    for (int i = 0; i < count; ++i) {
        int at = i;
        for (; at > 0 && keys[at - 1] > items[i].key; --at) {
            keys[at] = keys[at - 1];
            order[at] = order[at - 1];
        }
        keys[at] = items[i].key;
        order[at] = items[i].index;
    }
}

}  // namespace

KeySort::KeySort(ThreadPool& threads, int count)
    : threads_(threads),
      count_(count),
      buckets_(
          std::clamp(static_cast<int>(std::bit_floor(static_cast<unsigned>(count / 512))), 1, most_buckets)),
      chunk_size_(std::clamp(count / (2 * threads.size()) + 1, 1024, 16384)),
      chunks_((count + chunk_size_ - 1) / chunk_size_),
      splitters_(buckets_),
      bucket_of_(count),
      items_(count),
      starts_(static_cast<std::size_t>(chunks_) * (buckets_ + 1)),
      scratch_(threads.size()),
      keys_(count),
      order_(count) {}

void KeySort::sort(const MakeKeys& make_keys, const Sorted& sorted) {
    choose_splitters(make_keys);
    threads_.for_each(chunks_,
                      [&](std::size_t chunk, int) { distribute(static_cast<int>(chunk), make_keys); });
    threads_.for_each(buckets_, [&](std::size_t bucket, int thread) {
        sort_bucket(static_cast<int>(bucket), thread, sorted);
    });
}

void KeySort::choose_splitters(const MakeKeys& make_keys) {
    if (buckets_ == 1) return;
    const int count = buckets_ * samples_per_bucket;
    std::array<std::uint64_t, std::size_t{most_buckets} * samples_per_bucket> samples;
    for (int i = 0; i < count; i += samples_per_bucket) {
        const int first = i * (count_ / count);
        make_keys(first, first + samples_per_bucket, &samples[i]);
    }
    std::sort(samples.begin(), samples.begin() + count);
    for (int i = samples_per_bucket; i < count; i += samples_per_bucket) {
        splitters_[i / samples_per_bucket] = samples[i];
    }
}

void KeySort::distribute(int chunk, const MakeKeys& make_keys) {
    const int begin = chunk * chunk_size_;
    const int count = std::min(chunk_size_, count_ - begin);
    // The sorted keys are not needed yet, so their array holds the unsorted ones.
    std::uint64_t* keys = keys_.data() + begin;
    make_keys(begin, begin + count, keys);

    std::uint8_t* bucket_of = bucket_of_.data() + begin;
    const std::uint64_t* splitters = splitters_.data();
    const int buckets = buckets_;
    std::array<int, most_buckets + 1> next{};
    // Several binary searches go side by side, since each waits on its own loads.
    constexpr int width = 8;
    for (int first = 0; first < count; first += width) {
        const int size = std::min(width, count - first);
        std::array<std::uint64_t, width> key{};
        std::copy_n(keys + first, size, key.begin());
        std::array<std::size_t, width> bucket{};
        for (std::size_t step = buckets / 2; step > 0; step /= 2) {
#pragma GCC unroll 8
            for (int i = 0; i < width; ++i) {
                const std::size_t above = bucket[i] + step;
                bucket[i] = splitters[above] <= key[i] ? above : bucket[i];
            }
        }
        for (int i = 0; i < size; ++i) {
            bucket_of[first + i] = static_cast<std::uint8_t>(bucket[i]);
            ++next[bucket[i] + 1];
        }
    }
    for (int bucket = 0; bucket < buckets; ++bucket) next[bucket + 1] += next[bucket];
    std::copy_n(next.begin(), buckets + 1, starts_.begin() + std::ptrdiff_t{chunk} * (buckets + 1));
    Item* items = items_.data() + begin;
    for (int i = 0; i < count; ++i)
        items[next[bucket_of[i]]++] = {keys[i], static_cast<std::uint32_t>(begin + i)};
}

void KeySort::sort_bucket(int bucket, int thread, const Sorted& sorted) {
    const auto start = [&](int chunk, int which) { return starts_[chunk * (buckets_ + 1) + which]; };
    const auto part = [&](int chunk) {
        return items_.data() + std::ptrdiff_t{chunk} * chunk_size_ + start(chunk, bucket);
    };
    int begin = 0;
    int end = 0;
    for (int chunk = 0; chunk < chunks_; ++chunk) {
        begin += start(chunk, bucket);
        end += start(chunk, bucket + 1);
        __builtin_prefetch(part(chunk));
    }
    const int count = end - begin;
    if (count == 0) return;

    std::vector<Item>& scratch = scratch_[thread];
    scratch.resize(std::max(scratch.size(), std::size_t{2} * count));
    Item* out = scratch.data();
    for (int chunk = 0; chunk < chunks_; ++chunk) {
        out = std::copy_n(part(chunk), start(chunk, bucket + 1) - start(chunk, bucket), out);
    }
    sort_roughly(scratch.data(), out, count);
    sort_finely(scratch.data(), count, keys_.data() + begin, order_.data() + begin);
    sorted(begin, end);
}

}  // namespace starstream::nbody
