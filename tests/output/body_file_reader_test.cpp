#include "nbody/output/body_file_reader.hpp"

#include <gmock/gmock.h>

#include "common/error.hpp"
#include "common/text_input.hpp"
#include "nbody/output/body_file.hpp"
#include "tests/scoring/samples.hpp"
#include "tests/support/scratch.hpp"

namespace starstream::nbody {
namespace {

using testing::ElementsAre;
using testing::HasSubstr;
using testing::StartsWith;

std::string written(const std::vector<Body>& bodies, const BodyFileFormat& format) {
    const test::ScratchFolder folder;
    ThreadPool pool(1);
    write_body_file(folder / "out", bodies, format, pool);
    return read_file(folder / "out", 1 << 20);
}

std::vector<Body> read(const std::string& text, double sun_distance = 8) {
    return parse_stored_bodies(text, "out", sun_distance).bodies;
}

std::vector<int> types(const std::string& text) {
    std::vector<int> found;
    for (const Body& body : read(text)) found.push_back(body.type);
    return found;
}

void expect_near(const Body& got, const Body& wanted) {
    EXPECT_LT(length(got.position - wanted.position) + length(got.velocity - wanted.velocity), 1e-12);
    EXPECT_NEAR(got.mass, wanted.mass, 1e-15);
    EXPECT_EQ(got.id, wanted.id);
    EXPECT_EQ(got.type, wanted.type);
}

std::vector<BodyFileFormat> every_format() {
    std::vector<BodyFileFormat> formats;
    for (const BodyColumns columns :
         {BodyColumns::by_workunit, BodyColumns::cartesian, BodyColumns::lbr_cartesian}) {
        for (unsigned choice = 0; choice < 32; ++choice) {
            BodyFileFormat& format = formats.emplace_back();
            format.columns = columns;
            format.output.simple_output = (choice & 1U) != 0;
            format.output.stream_coordinate_output = (choice & 2U) != 0;
            format.observation.level = (choice & 4U) != 0 ? 97 : 96;
            format.observation.sun_distance = 8.122;
            format.observation.sun_velocity = {-1e-7, 245.6, 1.0 / 3};
            format.enclosed = (choice & 8U) != 0;
            format.observation.left_handed = !format.enclosed;
            if ((choice & 16U) != 0) format.settings.emplace().phi = -15.25;
        }
    }
    return formats;
}

TEST(BodyFileReader, ReadsEveryFormThatIsWrittenWithAnySeparator) {
    std::vector<Body> bodies = samples::stream(4, 3);
    for (std::size_t i = 0; i < bodies.size(); ++i) bodies[i].type = std::array{1, -1, 5, -2}.at(i);
    for (const BodyFileFormat& format : every_format()) {
        const std::string original = written(bodies, format);
        for (const char separator : {',', '\t', ';', ' '}) {
            std::string text = original;
            std::ranges::replace(text, ',', separator);
            SCOPED_TRACE(text);
            const StoredBodies stored = parse_stored_bodies(text, "out", 0);
            ASSERT_EQ(stored.bodies.size(), bodies.size());
            EXPECT_EQ(stored.frame, observer_frame(format.observation, format.settings));
            for (std::size_t i = 0; i < bodies.size(); ++i) {
                Body wanted = bodies[i];
                if (format.observation.level < 97) wanted.type = plain_type(wanted.dark());
                expect_near(stored.bodies[i], wanted);
            }
        }
    }
}

TEST(BodyFile, TheFlagsAndKeysOfEarlierReleasesChooseTheColumns) {
    const auto heading = [](const BodyFileFormat& format) {
        const std::string text = written({Body{}}, format);
        std::string_view line = std::string_view(text).substr(text.find('#'));
        std::string names;
        for (line = next_word(line, "\n"); !line.empty();) names += std::string(next_word(line)) + ' ';
        return names;
    };
    BodyFileFormat format;
    format.settings.emplace();
    format.columns = BodyColumns::lbr_cartesian;
    EXPECT_THAT(written({Body{}}, format),
                StartsWith("cartesian    = 0\nlbr & xyz    = 1\nhasMilkyway  = 0\ncen"));
    EXPECT_EQ(heading(format), "# ignore id x y z l b r v_x v_y v_z mass v_los ");
    format.columns = BodyColumns::cartesian;
    format.output.simple_output = false;
    format.output.stream_coordinate_output = true;
    format.observation.level = 97;
    EXPECT_THAT(written({Body{}}, format), StartsWith("cartesian    = 1\nlbr & xyz    = 0\n"));
    EXPECT_EQ(heading(format), "# type id x y z v_x v_y v_z mass Lambda Beta ");
}

TEST(BodyFileReader, ReadsTheLayoutsOfEarlierAndLaterReleases) {
    for (const char* const text : {
             "cartesian = 0\r\nlbr & xyz = 0\r\n# ignore id l b r v_x v_y v_z mass\r\n1, 0, 90, 0, 2, 4, 5, "
             "6, 7",
             "cartesian = 1\n# ignore x y z v_x v_y v_z mass\n1, -8.5, 2, 0, 4, 5, 6, 7",
             "# ignore x y z l b r v_x v_y v_z mass\n1, -8.5, 2, 0, 90, 0, 2, 4, 5, 6, 7",
             "cartesian = 1\nlbr & xyz = 1\n# ignore id x y z l b r v_x v_y v_z mass "
             "v_los\n1,0,-8.5,2,0,4,5,6,7",
             "# ignore \t id x y z v_x v_y v_z mass type\n1, 0, -8.5, 2, 0, 4, 5, 6, 7, dark",
             "<bodies>\nhasLMC = 1\nLMC position = 1, 2, 3\n1, 0, -8.5, 2, 0, 4, 5, 6, 7\n</bodies>",
             "-1 0 -8.5 2 0 90 0 2 4 5 6 7 9",
         }) {
        SCOPED_TRACE(text);
        expect_near(read(text, 8.5).at(0), {{-8.5, 2, 0}, {4, 5, 6}, 7, 0, dark_type});
        EXPECT_EQ(parse_stored_bodies(text, "out", 8).frame, std::nullopt);
    }
}

TEST(BodyFileReader, TheSeparatorNeverDecidesWhichBodiesAreDark) {
    for (const char separator : {' ', '\t', ',', ';'}) {
        const auto saved = [separator](std::string text) {
            std::ranges::replace(text, ' ', separator);
            return types(text);
        };
        const std::string rest = " 1 2 3 4 5 6 7 8\n";
        EXPECT_THAT(saved("# kind id x y z vx vy vz mass\n1" + rest), ElementsAre(1));
        EXPECT_THAT(saved("kind id x y z vx vy vz mass\n1" + rest), ElementsAre(1));
        EXPECT_THAT(saved("#ignore id x y z vx vy vz m\n1" + rest), ElementsAre(1));
        EXPECT_THAT(saved("# ignore id x y z v_x v_y v_z mass\n1" + rest), ElementsAre(-1));
        EXPECT_THAT(saved("title=mine\nkind id x y z vx vy vz mass\n1" + rest), ElementsAre(1));
        EXPECT_THAT(saved("# kind is the sign before id x y z vx vy vz mass\n1" + rest), ElementsAre(1));
        EXPECT_THAT(saved("# ignore id x y z v_x v_y v_z mass\n1" + rest + "-1" + rest), ElementsAre(1, -1));
        EXPECT_THAT(saved("#type id x y z vx vy vz m\n3" + rest), ElementsAre(3));
        EXPECT_THAT(saved("1" + rest + "0" + rest), ElementsAre(-1, 1));
        EXPECT_THAT(saved("1" + rest + "-1" + rest), ElementsAre(1, -1));
    }
}

TEST(BodyFileReader, RefusesWhatItCannotTell) {
    for (const auto& entry : {
             std::pair{"# ignore x y z v_x v_y v_z\n0, 1, 2, 3, 4, 5, 6",
                       "line 2: the file has no column for the mass"},
             {"1,1,2,3,4,5,6,7,8", "every row starts with 1"},
             {"0,1,2,3,4,5,6,7,8,9,10", "no heading"},
             {"# id kind x y z vx vy vz m\n7 -1 2 3 4 5 6 7 8", "the first column must be"},
             {"kind,id,mass,z,y,x,vz,vy,vx\n-1,1,2,3,4,5,6,7,8", "has 'mass' in place of 'x'"},
             {"# kind id m [Msun] x [kpc] y z vx vy vz\n-1 1 2 3 4 5 6 7 8", "has 'mass' in place of 'x'"},
             {"# ignore id x y z v_x v_y v_z mass Lambda\n0\t1\t\t3\t4\t5\t6\t7\t8\t9",
              "9 columns, and the heading 10"},
             {"# ignore id x y z v_x v_y v_z mass\n0,1,2,5,3,4,5,6,7,8", "10 columns, and the heading 9"},
             {"# type id x y z v_x v_y v_z mass\n0,1,2,3,4,5,6,7,8", "the type is 0"},
         }) {
        EXPECT_THAT([&] { read(entry.first); }, testing::ThrowsMessage<InputError>(HasSubstr(entry.second)));
    }
}

}  // namespace
}  // namespace starstream::nbody
