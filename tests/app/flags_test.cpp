#include "app/flags.hpp"

#include <fmt/core.h>
#include <gmock/gmock.h>

#include <random>

#include "app/run_options.hpp"
#include "common/text_input.hpp"
#include "tests/app/scripted_session.hpp"
#include "tests/support/scratch.hpp"

namespace starstream::app {
namespace {

using testing::ElementsAre;
using testing::HasSubstr;

std::vector<std::string> split(std::string_view line) {
    std::vector<std::string> words;
    for (std::string_view word; !(word = next_word(line)).empty();) words.emplace_back(word);
    return words;
}

/// An application's shared flags, and a seed.
struct CommandLine {
    explicit CommandLine(Application application = Application::nbody)
        : session(application),
          flags(session, "", application == Application::nbody ? Arguments::script : Arguments::numbers) {
        flags.add_seed({"seed", 'e', "N", "the seed"}, seed);
        add_run_flags(flags, session, options);
    }
    std::vector<std::string> parse(std::string_view line) { return flags.parse(split(line)); }

    test::ScriptedSession session;
    Flags flags;
    RunOptions options;
    std::optional<std::uint32_t> seed;
};

std::string refusal(Application application, std::string_view line) {
    try {
        CommandLine(application).parse(line);
    } catch (const InputError& error) {
        return error.what();
    }
    return "accepted";
}

TEST(Flags, AValueHasManySpellings) {
    for (const char* line :
         {"-e 16", "-e16", "--seed 16", "--seed=16", "-ie 16", "-e 0x10", "-e 016", "-e 1 -e 16"}) {
        CommandLine command;
        command.parse(line);
        EXPECT_EQ(command.seed, 16) << line;
    }
}

TEST(Flags, ASeedIsTakenModulo2To32) {
    for (const char* line : {"-e -1", "-e 4294967295"}) {
        CommandLine command;
        command.parse(line);
        EXPECT_EQ(command.seed, 0xFFFFFFFF) << line;
    }
}

TEST(Flags, OnlyTwoDashesEndAScriptsFlags) {
    CommandLine command;
    EXPECT_THAT(command.parse("-p a -2 -1,5 --device 3 b"), ElementsAre("a", "-2", "-1,5", "b"));
    EXPECT_EQ(command.options.engine.device, 3);
    EXPECT_THAT(command.parse("-- -e 3"), ElementsAre("-e", "3"));
    EXPECT_EQ(command.seed, std::nullopt);
}

TEST(Flags, CountedScriptArgumentsMayLookLikeFlags) {
    CommandLine command;
    EXPECT_THAT(command.parse("-np 3 -p -156 -i a.txt --nthreads 4"), ElementsAre("-156", "-i", "a.txt"));
    EXPECT_EQ(command.options.engine.threads, 4);
    EXPECT_FALSE(command.options.ignore_checkpoint);

    const test::LogLines log;
    EXPECT_THAT(command.parse("--np=3 --p 1 2"), ElementsAre("1", "2"));
    EXPECT_THAT(log.lines(), ElementsAre(HasSubstr("-np")));
}

TEST(Flags, SeparationsNumbersAreNeverFlagsButMayBeValues) {
    CommandLine command(Application::separation);
    EXPECT_THAT(command.parse("-m -1 0.5 -1e-3 -ic -e 7 -.25"), ElementsAre("0.5", "-1e-3", "-.25"));
    EXPECT_EQ(command.seed, 7);
}

TEST(Flags, AServersValuesArriveUnchanged) {
    std::mt19937_64 random(4);
    for (int trial = 0; trial < 100; ++trial) {
        const std::size_t count = random() % 30;
        std::string values;
        for (std::size_t i = 0; i < count; ++i) {
            const auto numerator =
                static_cast<double>(static_cast<std::int64_t>(random()) >> (random() % 63));
            values += fmt::format(" {:g}", numerator / 1e9);
        }
        CommandLine command(trial % 2 == 0 ? Application::nbody : Application::separation);
        EXPECT_EQ(command.parse(fmt::format("-np {} -p{} --device 1", count, values)), split(values));
        EXPECT_EQ(command.options.engine.device, 1);
    }
}

TEST(Flags, ARefusalNamesItsCause) {
    for (const auto& [line, named] :
         std::initializer_list<std::pair<const char*, const char*>>{{"--no-such", "--no-such"},
                                                                    {"--see 1", "--see"},
                                                                    {"-iZ", "-iZ"},
                                                                    {"--seed", "--seed"},
                                                                    {"--verbose=1", "--verbose"},
                                                                    {"-e 4294967296", "--seed"},
                                                                    {"-e 1.5", "1.5"},
                                                                    {"--nthreads -2", "--nthreads"},
                                                                    {"--backend metal", "metal"},
                                                                    {"--simd mmx", "mmx"},
                                                                    {"--checkpoint-interval nan", "nan"},
                                                                    {"-np x", "-np"},
                                                                    {"-np 1 -p 1 -2", "-np"}}) {
        EXPECT_THAT(refusal(Application::nbody, line), HasSubstr(named));
        EXPECT_THAT(refusal(Application::separation, line), HasSubstr(named));
    }
    EXPECT_THAT(refusal(Application::separation, "1 two 3"), HasSubstr("two"));
    EXPECT_THAT(refusal(Application::separation, "-np 3 -p 1 2"), HasSubstr("-np"));
}

TEST(Flags, PresenceLooksPastUnknownFlagsButNotIntoArguments) {
    const CommandLine command;
    EXPECT_TRUE(command.flags.present("seed", split("-S file -Q -ie 3")));
    EXPECT_FALSE(command.flags.present("seed", split("-np 2 -p -e 3")));
}

TEST(Request, TheClientsThreadsApplyUnlessAFlagNamesACount) {
    CommandLine command;
    EXPECT_EQ(engine_request(command.session, command.options).threads, 0);
    command.session.granted.emplace().threads = 3;
    EXPECT_EQ(engine_request(command.session, command.options).threads, 3);
    command.parse("-n 2");
    EXPECT_EQ(engine_request(command.session, command.options).threads, 2);
}

TEST(Request, APacingFlagOverridesAPreference) {
    CommandLine command(Application::separation);
    const auto launch_seconds = [&] {
        return engine_request(command.session, command.options).launch_seconds;
    };
    EXPECT_EQ(launch_seconds(), 1.0 / 60);
    Grant& grant = command.session.granted.emplace();
    grant.gpu = {"NVIDIA", 0, 0};
    grant.preferences.target_frequency = 10;
    EXPECT_EQ(launch_seconds(), 0.1);
    grant.preferences.non_responsive = true;
    EXPECT_EQ(launch_seconds(), 0);
    command.parse("-q 4");
    EXPECT_EQ(launch_seconds(), 0.25);
}

}  // namespace
}  // namespace starstream::app
