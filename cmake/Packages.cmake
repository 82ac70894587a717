# `cpack` makes fatshim-VERSION-linux-ARCH.tar.gz and fatshim_VERSION_ARCH.deb.
set(CPACK_GENERATOR TGZ DEB)
set(CPACK_PACKAGE_FILE_NAME "fatshim-${PROJECT_VERSION}-linux-${CMAKE_SYSTEM_PROCESSOR}")
set(CPACK_PACKAGE_CONTACT "The fatshim project")
set(CPACK_PACKAGE_DESCRIPTION
  "Keeps old nvcc command lines working on new CUDA toolkits, makes device code
small, and checks the sizes, GPUs and drivers of finished binaries.")
set(CPACK_STRIP_FILES ON)
set(CPACK_VERBATIM_VARIABLES ON)

set(CPACK_DEBIAN_FILE_NAME DEB-DEFAULT)
if(CMAKE_SYSTEM_PROCESSOR STREQUAL aarch64)
  set(CPACK_DEBIAN_PACKAGE_ARCHITECTURE arm64)
endif()
if(NOT FATSHIM_STATIC)
  set(CPACK_DEBIAN_PACKAGE_SHLIBDEPS ON)
endif()

if(missing_licences)
  set(CPACK_PROJECT_CONFIG_FILE "${PROJECT_BINARY_DIR}/MissingLicences.cmake")
  file(WRITE "${CPACK_PROJECT_CONFIG_FILE}"
    "message(FATAL_ERROR \"A package must carry these licences, which are missing: ${missing_licences}\")")
endif()

include(CPack)
