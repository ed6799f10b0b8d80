#include "checkpoint/store.hpp"

#include <fmt/core.h>

#include <chrono>
#include <filesystem>
#include <system_error>
#include <utility>

#include "checkpoint/slots.hpp"
#include "common/atomic_file.hpp"
#include "common/log.hpp"
#include "common/path.hpp"
#include "common/text_input.hpp"

namespace starstream::checkpoint {
namespace {

namespace fs = std::filesystem;

constexpr std::size_t largest_file = std::size_t{1} << 36;
constexpr const char* role = "the checkpoint";

/// A run that holds a slot's lock may be suspended, so no other waits for it.
constexpr std::chrono::seconds no_patience{0};

/// Nothing if no plain file is there: to read a device or a pipe might never end.
std::optional<std::string> read_if_present(const std::string& path) {
    std::error_code absent;
    if (!fs::is_regular_file(as_path(path), absent)) return std::nullopt;
    if (!is_checkpoint_file(path)) throw CheckpointError("it is no Starstream checkpoint");
    try {
        return read_file(path, largest_file);
    } catch (const InputError& error) {
        throw CheckpointError(error.what());
    }
}

}  // namespace

Store::Store(std::string path, std::string application, std::shared_ptr<FileGuard> files)
    : first_slot_(std::move(path)),
      slot_(first_slot_),
      application_(std::move(application)),
      files_(std::move(files)) {
    declare(first_slot_);
}

void Store::declare(const std::string& slot) const {
    files_->reserve(slot, role);
    files_->reserve(previous_of(slot), role);
}

std::vector<std::string> Store::invocations() const {
    std::vector<std::string> found;
    for (const std::string& slot : slots_in_use(first_slot_)) {
        for (const std::string& path : {slot, previous_of(slot)}) {
            try {
                Contents contents = decode(read_if_present(path).value_or(""));
                if (contents.application == application_) found.push_back(std::move(contents.invocation));
            } catch (const CheckpointError&) {
                continue;  // resume() says why
            }
        }
    }
    return found;
}

std::optional<Store::Found> Store::examine(const std::string& path) {
    const std::optional<std::string> bytes = read_if_present(path);
    if (!bytes) return std::nullopt;
    try {
        return Found{path, decode(*bytes), mark_of(*bytes)};
    } catch (const CheckpointError&) {
        if (!has_later_container(*bytes)) owned_[path] = {mark_of(*bytes), true};
        throw;
    }
}

bool Store::has_identity(const Found& found, const Resumable& job) const {
    return found.contents.application == application_ && found.contents.identity == job.identity();
}

bool Store::own_if_earlier(const std::string& path, const Resumable& job, OtherArithmetic other_arithmetic) {
    try {
        const std::optional<Found> found = examine(path);
        if (!found || !has_identity(*found, job)) return false;
        if (found->contents.arithmetic != arithmetic_version && other_arithmetic == OtherArithmetic::refuse)
            return false;
        Reader reader(found->contents.state);
        job.check_state(reader);
        owned_[path] = {found->mark};
        return true;
    } catch (const CheckpointError&) {
        return false;
    }
}

void Store::take_over(const Found& found, const std::string& slot, Resumable& job) {
    declare(slot);
    Reader reader(found.contents.state);
    job.restore(reader);
    slot_ = slot;
    owned_[found.path] = {found.mark};
    if (found.path == slot) own_if_earlier(previous_of(slot), job, OtherArithmetic::resume);
    if (found.contents.arithmetic != arithmetic_version) {
        log::warning(
            fmt::format("the checkpoint has arithmetic version {} and this program {}, so the result "
                        "will differ from an unbroken run's; -i starts afresh",
                        found.contents.arithmetic, arithmetic_version));
    }
}

bool Store::resume(Resumable& job, OtherArithmetic other_arithmetic) {
    std::string refusals;
    const auto refuse = [&](const std::string& path, std::string_view cause) {
        refusals += fmt::format("Not using the checkpoint {}: {}. ", path, cause);
    };
    const auto resume_from = [&](const Found& found, const std::string& slot) {
        try {
            take_over(found, slot, job);
        } catch (const CheckpointError& error) {
            refuse(found.path, error.what());
            return false;
        }
        log::note(fmt::format("{}Resuming from {} at {:.1f}%", refusals, found.path, 100 * job.progress()));
        return true;
    };

    std::vector<std::pair<Found, std::string>> second_choices;
    for (const std::string& slot : slots_in_use(first_slot_)) {
        for (const std::string& path : {slot, previous_of(slot)}) {
            std::optional<Found> found;
            try {
                found = examine(path);
            } catch (const CheckpointError& error) {
                refuse(path, error.what());
            }
            if (!found) continue;
            if (!has_identity(*found, job)) {
                if (slot != first_slot_) continue;  // there may be hundreds
                refuse(path, found->contents.application != application_
                                 ? "it is another application's"
                                 : "it is of another workunit, or of other arguments, seed or data");
            } else if (found->contents.arithmetic == arithmetic_version) {
                if (resume_from(*found, slot)) return true;
            } else if (other_arithmetic == OtherArithmetic::resume) {
                second_choices.emplace_back(std::move(*found), slot);
            } else {
                refuse(path, fmt::format("it has arithmetic version {}", found->contents.arithmetic));
            }
        }
    }
    for (const auto& [found, slot] : second_choices) {
        if (resume_from(found, slot)) return true;
    }
    if (!refusals.empty()) log::note(refusals + "Starting afresh");
    return false;
}

void Store::give_up_earlier(const Resumable& job) {
    for (const std::string& slot : slots_in_use(first_slot_)) {
        const bool continued = own_if_earlier(slot, job, OtherArithmetic::refuse);
        own_if_earlier(previous_of(slot), job, continued ? OtherArithmetic::resume : OtherArithmetic::refuse);
    }
}

bool Store::owns(const std::string& path) const {
    const auto entry = owned_.find(path);
    return entry != owned_.end() && entry->second.mark == mark_of_file(path);
}

// What is no plain file is left for AtomicFile to write to, or to refuse.
bool Store::is_free(const std::string& slot) const {
    std::error_code absent;
    const std::string previous = previous_of(slot);
    return (!fs::is_regular_file(as_path(slot), absent) || owns(slot)) &&
           (!fs::exists(fs::symlink_status(as_path(previous), absent)) || owns(previous)) &&
           may_replace_partial(slot);
}

bool Store::save_in(const std::string& slot, const std::string& bytes) {
    if (!is_free(slot)) return false;
    try {
        declare(slot);
        AtomicFile file(slot, no_patience);
        if (!is_free(slot)) return false;  // only now, under the lock, does the answer last
        file.write(bytes);
        const bool keeps_previous = owns(slot) && !owned_.at(slot).damaged;
        file.commit(keeps_previous ? previous_of(slot) : std::string());
        if (keeps_previous) owned_[previous_of(slot)] = owned_.at(slot);
    } catch (const FileBusy&) {
        return false;
    } catch (const FileConflict&) {
        return false;
    }
    owned_[slot] = {mark_of(bytes)};
    slot_ = slot;
    return true;
}

void Store::save(Resumable& job, const std::string& invocation) {
    Writer state;
    job.save(state);
    const std::string bytes = encode({.application = application_,
                                      .identity = job.identity(),
                                      .invocation = invocation,
                                      .state = std::move(state).release()});
    bool saved = save_in(slot_, bytes);
    for (int number = 1; !saved; ++number) saved = save_in(slot_name(first_slot_, number), bytes);

    if (owned_.size() == owned_.count(slot_) + owned_.count(previous_of(slot_))) return;
    for (const std::string& slot : slots_in_use(first_slot_)) {
        if (slot != slot_) clear(slot);
    }
    std::erase_if(
        owned_, [&](const auto& entry) { return entry.first != slot_ && entry.first != previous_of(slot_); });
}

void Store::clear(const std::string& slot) {
    const std::string target = rename_target(slot);
    std::error_code stays;  // in a read-only folder, where it does no harm
    const bool leftover =
        !target.empty() && fs::exists(as_path(target + partial_suffix), stays) && is_free(slot);
    if (!leftover && !owns(slot) && !owns(previous_of(slot))) return;

    std::optional<AtomicFile> lock;  // it also takes a killed run's temporary file with it
    try {
        if (may_replace_partial(slot)) lock.emplace(slot, no_patience);
    } catch (const FileBusy&) {
        return;
    } catch (const OutputError& error) {
        log::detail(error.what());  // a full disk still lets files be removed
    }
    if (owns(previous_of(slot))) fs::remove(as_path(previous_of(slot)), stays);
    if (owns(slot)) fs::remove(as_path(target), stays);
}

void Store::remove() {
    for (const std::string& slot : slots_in_use(first_slot_)) clear(slot);
    owned_.clear();
}

}  // namespace starstream::checkpoint
