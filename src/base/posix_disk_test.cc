#include "base/posix_disk.h"

#include <gmock/gmock.h>

#include "base/pages.h"
#include "base/temp_directory.h"

namespace settle {
namespace {

using testing::ElementsAre;
using testing::HasSubstr;

struct RealDisk : testing::Test {
  TempDirectory temp;
  std::filesystem::path root = temp.path() / "new" / "data";
  std::unique_ptr<Disk> disk = OpenPosixDisk(root).value();
};

TEST_F(RealDisk, IsCreatedForItsOwnerAlone) {
  EXPECT_EQ(std::filesystem::status(root).permissions(), std::filesystem::perms::owner_all);
  EXPECT_GT(disk->Space().value().total_bytes, 0U);
  EXPECT_TRUE(OpenPosixDisk(temp.path() / "with-slash/"));
}

TEST_F(RealDisk, IsLockedWhileOpen) {
  const auto second = OpenPosixDisk(root);
  ASSERT_FALSE(second);
  EXPECT_EQ(second.error().code, Code::kConflict);
  EXPECT_THAT(second.error().message, HasSubstr(root));

  disk.reset();
  EXPECT_TRUE(OpenPosixDisk(root));
}

TEST_F(RealDisk, FailuresNameThePath) {
  const auto file = disk->Open("missing", {});
  ASSERT_FALSE(file);
  EXPECT_EQ(file.error().code, Code::kNotFound);
  EXPECT_THAT(file.error().message, HasSubstr(disk->FullPath("missing")));

  const auto inside_a_file = OpenPosixDisk(root / "lock");
  ASSERT_FALSE(inside_a_file);
  EXPECT_THAT(inside_a_file.error().message, HasSubstr("Not a directory"));
}

TEST_F(RealDisk, FilesGrowAndShrink) {
  const auto file = disk->Open("file", {.create = true}).value();
  ASSERT_TRUE(file->Write(1, "abc"));
  ASSERT_TRUE(file->Truncate(3));
  ASSERT_TRUE(file->Allocate(5));
  ASSERT_TRUE(file->Sync());
  EXPECT_EQ(ReadWholeFile(*disk, "file").value(), std::string("\0ab\0\0", 5));

  EXPECT_EQ(disk->Open("file", {.create = true}).value()->Size().value(), 0U);
}

TEST_F(RealDisk, AReadIsShortOnlyAtTheEndEvenIfDirect) {
  ASSERT_TRUE(WriteWholeFile(*disk, "file", std::string(kBlockBytes + 3, 'x')));
  const Pages buffer(2 * kBlockBytes);
  for (const bool direct : {false, true}) {
    const auto file = disk->Open("file", {.direct = direct}).value();
    EXPECT_EQ(file->Read(0, buffer.span()).value(), kBlockBytes + 3);
    EXPECT_EQ(file->Read(2 * kBlockBytes, buffer.span()).value(), 0U);
  }
}

TEST_F(RealDisk, RenamesListsAndRemoves) {
  ASSERT_TRUE(disk->MakeDirectory("folder"));
  ASSERT_TRUE(disk->MakeDirectory("folder"));
  for (const std::string name : {"c", "a", "b"}) {
    ASSERT_TRUE(WriteWholeFile(*disk, "folder/" + name, name));
  }
  ASSERT_TRUE(disk->Rename("folder/c", "folder/a"));
  ASSERT_TRUE(disk->SyncDirectory("folder"));
  EXPECT_THAT(disk->List("folder").value(), ElementsAre("a", "b"));

  const auto file = disk->Open("folder/a", {}).value();
  ASSERT_TRUE(disk->Remove("folder"));
  EXPECT_TRUE(disk->Remove("folder"));
  EXPECT_EQ(disk->List("folder").error().code, Code::kNotFound);
  char letter = 0;
  ASSERT_TRUE(file->Read(0, {&letter, 1}));
  EXPECT_EQ(letter, 'c');
}

}  // namespace
}  // namespace settle
