# The other tests build without FUSE; the power-loss tests fail if this program is missing.
pkg_check_modules(fuse3 IMPORTED_TARGET fuse3)
if(fuse3_FOUND)
  add_executable(volatile_disk volatile_disk.cc)
  target_link_libraries(volatile_disk PRIVATE PkgConfig::fuse3)
endif()
