#include <gmock/gmock.h>

#include "common/error.hpp"
#include "common/text_input.hpp"
#include "separation/bundle.hpp"
#include "separation/input/parameter_file.hpp"
#include "tests/separation/samples.hpp"
#include "tests/support/scratch.hpp"

namespace starstream::separation {
namespace {

using testing::ElementsAre;
using testing::HasSubstr;

std::string sample(const std::string& path) { return read_file(STARSTREAM_SOURCE_DIR "/" + path, 1 << 20); }
std::string text_sample() { return sample("workunits/mock_stripe_search.txt"); }
std::string lua_sample() { return sample("workunits/mock_stripe.lua"); }

std::string replaced(std::string text, const std::string& from, const std::string& to) {
    EXPECT_THAT(text, HasSubstr(from));
    for (std::size_t at = text.find(from); at != std::string::npos; at = text.find(from, at + to.size())) {
        text.replace(at, from.size(), to);
    }
    return text;
}

std::string refusal(const std::function<void()>& read) {
    try {
        read();
    } catch (const InputError& error) {
        return error.what();
    }
    return "accepted";
}

std::string parameter_refusal(const std::string& text) {
    return refusal([&] { (void)parse_parameters(text, "file"); });
}

std::string as_lua(const std::string& text) {
    const Parameters parameters = parse_parameters(text, "file");
    return to_lua(parameters.survey, parameters.model);
}

std::string names_of(const Parameters& parameters) {
    std::string names;
    for (const FreeParameter& parameter : parameters.free) names += parameter.name + " ";
    return names;
}

TEST(StarFile, ReadsTheSameInEveryUsualForm) {
    for (const char* const text : {
             "2\n10.5 -60 5\n200 70.25 30\n",
             "10.5 -60 5\n200 70.25 30",
             "2.0e0\n10.5 -60 5\n200 70.25 30\n",
             "1\n10.5 -60 5\n\xEF\xBB\xBF# joined\n1\n200 70.25 30\n",
             "l b r\n10.5 -60 5\n\xEF\xBB\xBFl b r\n1\n200 70.25 30\n",
             "\xEF\xBB\xBF# stars\r\n2\r\n\r\n10.5\t-60\t5\r\n  200 70.25 3e1  # far\r\n",
             "2,,\r10.5,-60,5\r,,\r200, 70.25, +30,\r",
             "\"l\";\"b\";\"r\"\n\"10.5\";\"-60\";\"5\"\n200;70.25;30\n",
         }) {
        EXPECT_THAT(parse_stars(text, "stars"), ElementsAre(Star{10.5, -60, 5}, Star{200, 70.25, 30}))
            << text;
    }
}

TEST(StarFile, WarnsOfRowsBeyondTheCount) {
    const test::LogLines log;
    EXPECT_THAT(parse_stars("1\n1 2 3\n4 5 6\n", "stars"), ElementsAre(Star{1, 2, 3}));
    EXPECT_THAT(log.lines(), ElementsAre(HasSubstr("from line 3")));
}

TEST(StarFile, RefusesAFileJoinedToOneWithoutALastLineEnd) {
    const std::string second = format_stars(scattered_stars(coarse_survey(), 12));
    EXPECT_THAT(refusal([&] { (void)parse_stars("1\n1 2 3.5" + second, "stars"); }),
                HasSubstr("13 stars follow"));
}

TEST(StarFile, NamesTheLineAndCauseOfAFault) {
    const std::vector<std::pair<const char*, const char*>> cases = {
        {"3\n1 2 3\n", "stars, line 2: the file ends after 1 stars"},
        {"# none\n", "stars, line 1: the file holds no star"},
        {"0\n", "line 1: the count of stars is 0"},
        {"1.5\n1 2 3", "line 1: the count of stars is 1.5"},
        {"10000001\n", "over the limit of 10000000"},
        {"1 2 3\n\n1 2 3 4\n", "line 3: a star is three numbers"},
        {"1 2 3\n7\n", "line 2: the file ends after 0 stars"},
        {"1.000\n1 2 3\n4 5 6\n", "line 1: the count of stars is '1.000', and 2 stars follow"},
        {"1\n1 2 3\n4 5 6\n1\n7 8 9\n", "line 1: the count of stars is '1', and 2 stars follow"},
        {"1\n1 2 3\n1\n4 5 6\n7 8 9\n", "line 3: the count of stars is '1', and 2 stars follow"},
        {"2 90.1 3\n", "line 1: the latitude is 90.1"},
        {"1,,2,3\n", "line 1: a star is three numbers"},
        {"10.5;-60,1;5,0\n", "line 1: b holds '-60,1'"},
        {"1 2 nan\n", "line 1: r holds 'nan'"},
        {"ra dec g\n", "line 1: 'ra dec g' is neither a count, a star nor the heading"},
        {"1,2,3\n#VALUE!,2,3\n", "line 2: l holds '#VALUE!'"},
        {"1 2 -3\n", "line 1: the distance is -3"},
    };
    for (const auto& entry : cases) {
        EXPECT_THAT(refusal([&] { (void)parse_stars(entry.first, "stars"); }), HasSubstr(entry.second));
    }
}

TEST(TextFile, GivesTheServersOrderAndBounds) {
    const Parameters parameters = parse_parameters(text_sample(), "file");
    EXPECT_EQ(names_of(parameters), "f q epsilon mu r theta phi sigma epsilon mu r theta phi sigma ");
    EXPECT_EQ(parameters.free[1].value, 0.7);
    EXPECT_EQ(parameters.free[1].bounds.value().min, 0.25);
    EXPECT_EQ(parameters.free[10].value, 18);
    EXPECT_EQ(parameters.free[10].bounds.value().max, 60);
    EXPECT_EQ(parameters.model.background.r0, 12);
    EXPECT_EQ(parameters.survey.areas.at(1).mu, (Range{375, 377, 32}));
}

TEST(TextFile, SetsHoldTheFlaggedValuesOrElseTheUsualOnes) {
    const std::string some =
        replaced(replaced(text_sample(), "1, 1, 1, 1, 1", "0, 1, 0, 0, 0"), "0, 1, 0, 0\n", "1, 0, 1, 0\n");
    const Parameters parameters = parse_parameters(some, "file");
    EXPECT_EQ(names_of(parameters), "f innerPower r0 epsilon r epsilon r ");
    const Model model = parameters.with(std::vector<double>{0.9, 2, 30, -4, 33, -5, 44});
    EXPECT_EQ(model.background.inner_power, 2);
    EXPECT_EQ(model.background.r0, 12);
    EXPECT_EQ(model.streams[1].r, 44);
    EXPECT_EQ(model.streams[1].mu, 365);

    const std::string none =
        replaced(replaced(replaced(some, "0, 1, 0, 0, 0", "0, 0, 0, 0, 0"), "1, 0, 1, 0", "0, 0, 0, 0"),
                 "weight: 1\n", "weight: 0\n");
    EXPECT_EQ(names_of(parse_parameters(none, "file")), names_of(parse_parameters(text_sample(), "file")));
}

TEST(TextFile, InTheOldLayoutIsTheOldModel) {
    const test::LogLines log;
    const Parameters parameters = parse_parameters(sample("tests/fuzz/separation_inputs/old.txt"), "file");
    EXPECT_EQ(parameters.model.background.f, 1);
    EXPECT_EQ(parameters.model.background.r0, 15);
    EXPECT_EQ(parameters.model.background.log_weight, 0.5);
    EXPECT_EQ(parameters.model.background.c, 0);
    EXPECT_THAT(log.lines(), ElementsAre(HasSubstr("beyond the fourth"), HasSubstr("aux_bg_profile")));
}

TEST(TextFile, ReadsTheSameInEveryUsualForm) {
    const std::string clean = text_sample();
    for (const std::string& text :
         {"\xEF\xBB\xBF" + replaced(clean, "\n", "\r\n"), replaced(clean, ", ", ","),
          replaced(clean, "\n", ",,\n\n  "), replaced(clean, ": ", " :\t")}) {
        EXPECT_EQ(as_lua(text), as_lua(clean));
    }
}

TEST(TextFile, IsRefusedWhenCutAtAnyLine) {
    const std::string text = text_sample();
    for (std::size_t end = text.find("background_weight"); end + 1 < text.size();
         end = text.find('\n', end + 1)) {
        EXPECT_THAT(parameter_refusal(text.substr(0, end)), testing::StartsWith("file, line "));
    }
}

TEST(TextFile, NamesTheLineAndCauseOfAFault) {
    const std::vector<std::array<const char*, 3>> cases = {
        {"background_weight: 0.99", "background_weight: 1.5", "line 3: the background's epsilon"},
        {"1.0, 0.7,", "1.0, 0,", "line 8: q must not be 0"},
        {"streams: 2", "streams: 65", "line 13: number_streams is 65"},
        {"0.8, 5.0", "0.8, 0", "line 19: sigma must not be 0"},
        {"0.8, 5.0", "0.8, 5,0", "line 19: column 5 holds '5,0'"},
        {"convolve: 120", "convolve: 7", "line 34: convolve is 7"},
        {"coordinates: 0", "coordinates: 1", "line 35: sgr_coordinates"},
        {"wedge", "stripe", "line 36: expected 'wedge:'"},
        {"400, 800", "400, 20001", "line 38: mu_steps is 20001"},
        {"400, 800", "300, 800", "line 38: mu_max (300) is not above"},
        {"cuts: 1", "cuts: 0", "line 41: 'r_cut"},
    };
    for (const auto& [from, to, message] : cases) {
        EXPECT_THAT(parameter_refusal(replaced(text_sample(), from, to)), HasSubstr(message));
    }
}

TEST(LuaFile, MapsItsArgumentsAndWarnsOfWhatItIgnores) {
    const Parameters mapped = parse_parameters(lua_sample() + "defaultArgMapping({...})", "file",
                                               {"0.6", "0.9", "-1", "380", "20", "1", "2", "3"});
    EXPECT_EQ(mapped.model.background.q, 0.6);
    EXPECT_EQ(mapped.model.background.f, 0.9);
    ASSERT_EQ(mapped.model.streams.size(), 1);
    EXPECT_EQ(mapped.model.streams[0].phi, 2);

    const test::LogLines log;
    EXPECT_EQ(as_lua(lua_sample() + "sun_r0 = 8 background.r0 = 20 wedge = '82.9'"), as_lua(lua_sample()));
    EXPECT_THAT(log.lines(), ElementsAre(HasSubstr("sun_r0"), HasSubstr("ignoring r0")));
}

TEST(LuaFile, NamesTheCauseOfAFault) {
    const std::vector<std::pair<const char*, const char*>> cases = {
        {"wedge = nil", "wedge"},
        {"background.flattening = 1", "flattening"},
        {"background.epsilon = nil", "epsilon"},
        {"streams[2].phi = nil", "phi"},
        {"streams[2].sigma = 0", "stream 2: sigma"},
        {"streams[1].r = 0/0", "stream 1: r is not a finite"},
        {"streams = streams[1]", "streams must be a list"},
        {"for i = 1, 65 do streams[i] = streams[1] end", "limit of 64"},
        {"area = {}", "area is empty"},
        {"area[2].nu_steps = 1e9", "nu_steps"},
        {"area[1].r_max = 400", "g magnitudes"},
        {"area[1].r_steps = 2e4 for i = 1, 6 do area[i] = area[1] end", "limit of 100000"},
        {"defaultArgMapping({1, 2, 3})", "3 values"},
        {"x = math.pi", "math"},
        {"while true do end", "instructions"},
    };
    for (const auto& [addition, message] : cases) {
        EXPECT_THAT(parameter_refusal(lua_sample() + addition),
                    testing::AllOf(testing::StartsWith("file"), HasSubstr(message)));
    }
}

TEST(LuaFile, WrittenFromAModelGivesItsBits) {
    Random random(3);
    const Survey survey = {15, 6, {{{16.1, 22.3, 3}, {150.5, 230, 4}, {-1.0 / 3, 1.25, 2}}}};
    Stripe stripe(survey, scattered_stars(survey, 10), {}, quick_engine());
    for (int trial = 0; trial < 20; ++trial) {
        Model model = random_model(random, survey.areas[0], trial % 4);
        if (trial % 3 == 1) model.background = {1, 0.7, uniform(random, 1, 30)};
        if (trial % 3 == 2)
            model.background = {0.9, 0.7, 12, uniform(random, 0, 3), 2, 1e-9, -1e-10, 1e-7 / 3};
        const Parameters back = parse_parameters(to_lua(survey, model), "file");
        EXPECT_EQ(back.survey.areas[0].nu, survey.areas[0].nu);
        EXPECT_EQ(bits_of(stripe.evaluate(back.model)), bits_of(stripe.evaluate(model)));
    }
}

TEST(Bundle, HoldsWholeValidSets) {
    const Parameters parameters = parse_parameters(lua_sample() + "streams = {}", "file");
    const std::vector<Model> models =
        Bundle("# f q\n0.9, 0.5\r\n\n0.8 0.6 0.7 0.4", "sets").models(parameters);
    ASSERT_EQ(models.size(), 3);
    EXPECT_EQ(models[2].background.q, 0.4);
    EXPECT_EQ(Bundle(std::vector<std::string>{}).models(parameters).at(0).background.q, 0.55);

    const auto refused = [&](const char* text) {
        return refusal([&] { (void)Bundle(text, "sets").models(parameters); });
    };
    EXPECT_THAT(refused("0.9 0.5 0.8\n0.6"), HasSubstr("sets, line 1: 3 numbers"));
    EXPECT_THAT(refused("0.9 0.5\n\n0.9 0"), HasSubstr("sets, line 3: set 2: q must not be 0"));
    EXPECT_THAT(refused("0.9 abc"), HasSubstr("sets, line 1: column 2 holds 'abc'"));
    EXPECT_THAT(refused("\n"), HasSubstr("holds no set"));
}

}  // namespace
}  // namespace starstream::separation
