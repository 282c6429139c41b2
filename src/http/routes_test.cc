#include "http/routes.h"

#include <boost/algorithm/string/case_conv.hpp>
#include <boost/json/parse.hpp>
#include <gmock/gmock.h>

#include "base/api.h"
#include "http/openapi.h"

namespace settle::http {
namespace {

TEST(Routes, AreThoseOfTheOpenApiDocument) {
  const json::value document = json::parse(OpenApiDocument());
  std::vector<std::string> described;
  for (const auto& [path, operations] : document.at("paths").as_object()) {
    for (const auto& operation : operations.as_object()) {
      described.push_back(boost::to_upper_copy(std::string(operation.key())).append(path));
    }
  }
  std::vector<std::string> served;
  for (const Route& route : AllRoutes()) served.push_back(std::string(route.method) += route.path);
  EXPECT_THAT(served, testing::UnorderedElementsAreArray(described));

  json::array codes;
  for (const ApiCode& code : kApiCodes) codes.emplace_back(code.name);
  EXPECT_TRUE(document.at_pointer("/components/schemas/Problem/properties/code/enum") == codes);
}

}  // namespace
}  // namespace settle::http
