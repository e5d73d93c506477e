#include "substructure_server/openfresco/frames.hpp"

#include <bit>
#include <cstring>

#include <rapidcheck.h>

#include "tests/support/errors.hpp"
#include "tests/support/linear_stub.hpp"

namespace seam::testing {
namespace {

using namespace openfresco;
using Integers = std::array<std::int32_t, 11>;

constexpr std::array quantities = {Quantity::displacement, Quantity::velocity,
                                   Quantity::acceleration, Quantity::force, Quantity::time};

Vector values_of(Frame& frame, std::size_t count) {
  Vector values(count);
  std::memcpy(values.data(), frame.bytes().data(), count * sizeof(double));
  return values;
}

TEST(OpenFrescoFrames, AreLaidOutAsGenericClientSendsThem) {
  const Header header = Header::fitting({2, 2, 2, 0, 1}, {0, 0, 0, 2, 0});
  EXPECT_EQ(std::bit_cast<Integers>(header.encode()),
            (Integers{2, 2, 2, 0, 1, 0, 0, 0, 2, 0, 256}));

  Frame frame(header);
  frame.set_code(Code::set_trial);
  frame.trial(Quantity::velocity)[1] = 7.0;
  frame.trial(Quantity::time)[0] = 0.5;
  EXPECT_EQ(frame.bytes().size(), 2048);
  EXPECT_EQ(values_of(frame, 9), (Vector{3, 0, 0, 0, 7, 0, 0, 0.5, 0}));

  frame.set_matrix(matrix({{1, 2}, {3, 4}}), 2);
  EXPECT_EQ(values_of(frame, 5), (Vector{1, 3, 2, 4, 0}));
  EXPECT_EQ(frame.matrix(2).entries()[1].value, 2.0);
}

TEST(OpenFrescoFrames, RefuseWhatIsTooLarge) {
  Frame frame(Header::fitting({}, {}));
  EXPECT_THAT(message_of([&] { frame.matrix(17); }, ErrorKind::connection), HasSubstr("-dataSize"));
  EXPECT_THAT(message_of([] { Header::fitting({}, {}, 2049 * 2049); }), HasSubstr("limit"));
  const auto huge = std::bit_cast<Header::Bytes>(Integers{1, 1, 1, 0, 1, 0, 0, 0, 1, 0, 1 << 30});
  EXPECT_THAT(message_of([&] { Header::decode(huge); }, ErrorKind::connection),
              HasSubstr("1073741824"));
}

TEST(OpenFrescoFrames, AnyHeaderIsRefusedOrGivesVectorsThatTileItsFrame) {
  EXPECT_TRUE(rc::check([] {
    const auto length = rc::gen::weightedOneOf<std::int32_t>(
        {{30, rc::gen::inRange(0, 9)}, {1, rc::gen::arbitrary<std::int32_t>()}});
    Integers integers = *rc::gen::container<Integers>(length);
    integers[10] *= *rc::gen::inRange(0, 2);
    integers[10] ^= *rc::gen::inRange(0, 64);
    const auto bytes = std::bit_cast<Header::Bytes>(integers);
    Header header;
    try {
      header = Header::decode(bytes);
    } catch (const Error&) {
      return;
    }
    RC_ASSERT(header.encode() == bytes);
    Frame frame(header);
    const auto* start = reinterpret_cast<const double*>(frame.bytes().data());
    const double* trial = start + 1;
    const double* returned = start;
    for (const Quantity quantity : quantities) {
      RC_ASSERT(frame.trial(quantity).data() == trial);
      RC_ASSERT(frame.returned(quantity).data() == returned);
      trial += frame.trial(quantity).size();
      returned += frame.returned(quantity).size();
    }
    RC_ASSERT(std::max(trial, returned) <= start + header.frame);
  }));
}

TEST(OpenFrescoFrames, OnlyAWholeListedNumberIsACode) {
  Frame frame(Header::fitting({}, {1}));
  for (const double value : {0.0, 4.0, 5.5, 16.0, 98.0, -3.0, 1e300, std::nan("")}) {
    frame.fill(value);
    EXPECT_FALSE(frame.code()) << value;
  }
  frame.fill(13.0);
  EXPECT_EQ(frame.code(), Code::get_tangent_stiffness);
}

}  // namespace
}  // namespace seam::testing
