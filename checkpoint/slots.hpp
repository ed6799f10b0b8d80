// The names under which the runs that share a checkpoint path keep their files, and quick looks at those.
#pragma once

#include <string>
#include <string_view>
#include <vector>

namespace starstream::checkpoint {

/// `path` itself for number 1, and then `path`.run2 and so on.
[[nodiscard]] std::string slot_name(const std::string& path, int number);

/// Where a slot keeps the checkpoint before its newest.
[[nodiscard]] std::string previous_of(const std::string& slot);

/// The first slot and all others that hold any file, the one that was last written first.
[[nodiscard]] std::vector<std::string> slots_in_use(const std::string& path);

/// Whether a plain file is there that begins as a checkpoint does.
[[nodiscard]] bool is_checkpoint_file(const std::string& path);

/// Whether the slot's temporary file, if there is one, can be what a killed run left of a checkpoint.
[[nodiscard]] bool may_replace_partial(const std::string& slot);

/// A checkpoint's last bytes, which are its checksum. The second is empty if there is no plain file.
[[nodiscard]] std::string mark_of(std::string_view bytes);
[[nodiscard]] std::string mark_of_file(const std::string& path);

}  // namespace starstream::checkpoint
