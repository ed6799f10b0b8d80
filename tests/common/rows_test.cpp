#include "common/rows.hpp"

#include <fmt/core.h>
#include <gmock/gmock.h>

#include <array>
#include <cmath>
#include <string>

#include "common/error.hpp"
#include "common/random.hpp"

namespace starstream {
namespace {

using testing::ElementsAre;
using testing::HasSubstr;
using testing::ThrowsMessage;

/// The first `columns` numbers of each row, as a format that passes over the others reads them.
std::vector<double> table(const std::string& text, std::size_t columns = 3) {
    LineReader reader(text, "t");
    TabCheck tabs;
    std::vector<double> numbers;
    while (const std::optional<std::string_view> line = next_row(reader)) {
        const Row row(*line, reader);
        tabs.check(row, columns);
        for (std::size_t column = 0; column < columns; ++column) numbers.push_back(row.finite(column));
    }
    return numbers;
}

void expect_refusal(const std::string& text, const std::string& cause) {
    EXPECT_THAT([&] { table(text); }, ThrowsMessage<InputError>(HasSubstr(cause))) << text;
}

TEST(Rows, EveryUsualFormGivesTheSameNumbers) {
    for (const char* const text :
         {"1 2.5 3\n4 5 6", "1,2.5,3,,\r\n,,,\r\n4,5,6,,", "sep=;\n1; 2.5; 3 # why\n4 ;5 ;6",
          "1\t2.5\t3\t\n4\t5\t6\t", "\"# a, b\",\"\"\n\"1\",\"2.5\",\"3\",\"\"\n\"\",\"\"\n\"4\",5,6",
          "1, 2.5 3\n4,5,6 and, more", "1\t\t2.5\t3\n4\t\t5\t\t6", "1\t2.5\t3\n4\t5\t\t6",
          "\t1\t2.5\t3\t9\n\t4\t5\t6\t9", "1\t\t2.5\t\t3\t\t9\n4\t\t5\t\t6", "1\t2.5\t3\t\t9\n4\t5\t6\t8\t9",
          "1,\t\t2.5,\t3,\t9\n4 5\t\t6 9"}) {
        EXPECT_THAT(table(text), ElementsAre(1, 2.5, 3, 4, 5, 6)) << text;
    }
}

TEST(Rows, AnEmptyCellNeverShiftsTheRest) {
    expect_refusal("1,,3,4", "line 1: column 2 is empty");
    expect_refusal(";2;3;4", "column 1 is empty");
    expect_refusal("1,\"\",3,4", "column 2 is empty");
    expect_refusal("1\t\t3", "column 3 is missing");
    expect_refusal("1\t\t3\t4\t5", "line 1: column 2 seems to be empty");
    expect_refusal("1\t\t3\t4\n1\t2\t3\t4", "line 1: column 2 seems to be empty");
    expect_refusal("1\t2\t3\t4\n\t2\t3\t4", "line 2: column 1 seems to be empty");
    expect_refusal("1\t2\t3\t\n1\t2\t\t4", "line 2: column 3 seems to be empty");
}

TEST(Rows, ADecimalCommaIsNamed) {
    for (const char* const text :
         {"1,5;2;3", "1,5 2 3", "1,5\t2,5\t3,5", "1,5, 2,5, 3,5", "\"1,5\",2,3", "1,05,2,3", "1,5e3 2.5 3"})
        expect_refusal(text, "column 1 holds '1,");
    expect_refusal("1 2.5 3,5", "'3,5', which is not a finite number (write decimal points");
    expect_refusal("#VALUE!,2,3", "'#VALUE!'");
}

TEST(Rows, AKeyMayShareItsQuotesWithTheNumbers) {
    const LineReader reader("", "t");
    for (const char* const line : {"\"key: 1, 2\",,", "\"key: 1\",\"2\""}) {
        ASSERT_TRUE(row_text(line).starts_with("key:"));
        EXPECT_THAT(Row(row_text(line).substr(4), reader).finite_numbers(), ElementsAre(1, 2));
    }
}

TEST(Rows, RandomTablesAreReadExactlyOrRefusedForTheirEmptyCell) {
    Random random(11);
    const auto below = [&](std::size_t limit) {
        return static_cast<std::size_t>(random.close_open() * static_cast<double>(limit));
    };
    for (int trial = 0; trial < 2000; ++trial) {
        const char* const separator = std::array{"\t", ",", ";", ", ", " \t "}.at(below(5));
        const std::size_t width = 4 + below(3);
        const std::size_t hole = below(6 * width);
        std::string text;
        std::vector<double> expected;
        for (std::size_t cell = 0; cell < 3 * width; ++cell) {
            const double value = below(2) == 0 ? static_cast<double>(below(20)) : random.open_open() - 0.5;
            if (cell % width < 4) expected.push_back(value);
            if (cell != hole) text += fmt::format("{}", value);
            text += cell % width == width - 1 ? "\n" : separator;
        }
        if (hole < 3 * width && hole % width < 4) {
            ASSERT_THAT([&] { table(text, 4); },
                        ThrowsMessage<InputError>(HasSubstr(fmt::format("line {}:", hole / width + 1))))
                << text;
        } else {
            ASSERT_EQ(table(text, 4), expected) << text;
        }
    }
}

}  // namespace
}  // namespace starstream
