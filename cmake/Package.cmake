# What is installed beside the program, and CPack's two Debian packages. The components are:
#
#   program   the program, its manuals and completions, and its systemd unit and user
#   library   see Install.cmake
#   local     what only `cmake --install` has, which never writes outside its prefix
#   debian    what only the package has
set(generated ${PROJECT_BINARY_DIR}/generated)
set(packaging ${PROJECT_SOURCE_DIR}/packaging)
set(share ${CMAKE_INSTALL_DATADIR})

# The program describes itself, so these cannot fall behind its commands.
file(MAKE_DIRECTORY ${generated})
add_custom_command(TARGET settle POST_BUILD WORKING_DIRECTORY ${generated}
                   COMMAND settle manual > settle.1
                   COMMAND gzip --best --force --no-name settle.1
                   COMMAND settle completion bash > settle.bash
                   COMMAND settle completion fish > settle.fish
                   COMMAND settle completion zsh > _settle)

install(FILES ${generated}/settle.1.gz DESTINATION ${CMAKE_INSTALL_MANDIR}/man1 COMPONENT program)
install(FILES ${generated}/settle.bash DESTINATION ${share}/bash-completion/completions
        RENAME settle COMPONENT program)
install(FILES ${generated}/settle.fish DESTINATION ${share}/fish/vendor_completions.d
        COMPONENT program)
install(FILES README.md CHANGELOG.md TYPE DOC COMPONENT program)
install(DIRECTORY docs TYPE DOC COMPONENT program)
install(FILES monitoring/alerts.yml monitoring/dashboard.json
        DESTINATION ${share}/settle/monitoring COMPONENT program)
install(FILES ${packaging}/settle.service DESTINATION lib/systemd/system COMPONENT program)
install(FILES ${packaging}/sysusers.conf DESTINATION lib/sysusers.d RENAME settle.conf
        COMPONENT program)

install(FILES ${generated}/_settle DESTINATION ${share}/zsh/site-functions COMPONENT local)
install(FILES ${packaging}/settle.toml DESTINATION ${share}/settle COMPONENT local)

install(FILES ${generated}/_settle DESTINATION ${share}/zsh/vendor-completions
        COMPONENT debian EXCLUDE_FROM_ALL)
install(FILES ${packaging}/settle.toml DESTINATION /etc/settle COMPONENT debian EXCLUDE_FROM_ALL)

set(CPACK_GENERATOR DEB)
set(CPACK_VERBATIM_VARIABLES ON)
set(CPACK_PACKAGE_CONTACT "Settle's maintainers")
set(CPACK_PACKAGE_DESCRIPTION_SUMMARY "Durable message broker for RocketMQ clients")
set(CPACK_STRIP_FILES ON)
set(CPACK_INSTALL_DEFAULT_DIRECTORY_PERMISSIONS
    OWNER_READ OWNER_WRITE OWNER_EXECUTE GROUP_READ GROUP_EXECUTE WORLD_READ WORLD_EXECUTE)
set(CPACK_COMPONENTS_ALL program debian library)
set(CPACK_COMPONENT_PROGRAM_GROUP server)
set(CPACK_COMPONENT_DEBIAN_GROUP server)
set(CPACK_DEB_COMPONENT_INSTALL ON)
set(CPACK_DEBIAN_FILE_NAME DEB-DEFAULT)
set(CPACK_DEBIAN_PACKAGE_CONTROL_STRICT_PERMISSION ON)

set(CPACK_DEBIAN_SERVER_PACKAGE_NAME settle)
set(CPACK_DEBIAN_SERVER_PACKAGE_SECTION net)
set(CPACK_DEBIAN_SERVER_DESCRIPTION
    "One program in place of RocketMQ's name server and broker, with the outbox,\n\
HTTP callbacks, idempotent requests and fenced locks built in.")
set(CPACK_DEBIAN_SERVER_PACKAGE_SHLIBDEPS ON)
set(CPACK_DEBIAN_SERVER_PACKAGE_DEPENDS
    "ca-certificates, init-system-helpers (>= 1.52), systemd-standalone-sysusers | systemd-sysusers")
set(CPACK_DEBIAN_SERVER_PACKAGE_CONTROL_EXTRA conffiles postinst prerm postrm)
list(TRANSFORM CPACK_DEBIAN_SERVER_PACKAGE_CONTROL_EXTRA PREPEND ${packaging}/debian/)

set(boost ${Boost_VERSION_MAJOR}.${Boost_VERSION_MINOR})
set(CPACK_DEBIAN_LIBRARY_PACKAGE_NAME libsettle-dev)
set(CPACK_DEBIAN_LIBRARY_PACKAGE_SECTION libdevel)
set(CPACK_DEBIAN_LIBRARY_DESCRIPTION
    "The C++ library, for find_package(settle): producer, consumer, outbox, inbox\n\
and locks. Each recommended package serves one driver.")
set(CPACK_DEBIAN_LIBRARY_PACKAGE_DEPENDS
    "libboost${boost}-dev, libboost-json${boost}-dev, libboost-url${boost}-dev, libexpected-dev, \
libfmt-dev, libisal-dev, liblz4-dev, libsimdjson-dev, libspdlog-dev, libssl-dev, libxxhash-dev, \
libzstd-dev, pkgconf, zlib1g-dev")
set(CPACK_DEBIAN_LIBRARY_PACKAGE_RECOMMENDS
    "libcurl4-openssl-dev, libhiredis-dev, libmariadb-dev, libpq-dev, libsqlite3-dev, \
libzookeeper-mt-dev")
include(CPack)
