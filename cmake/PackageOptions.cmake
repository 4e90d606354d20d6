# Debian packages may not share files, so each backend gets a prefix of its own, where find_package looks too.
if(CPACK_GENERATOR STREQUAL "DEB")
  set(CPACK_PACKAGING_INSTALL_PREFIX /opt/${CPACK_PACKAGE_NAME})
endif()
