# SPDX-License-Identifier: Apache-2.0

# Gives MCUboot SHA-384 or SHA-512 without a classical signature, which it does not offer itself.

include(${CMAKE_CURRENT_LIST_DIR}/widen.cmake)

set(tinycrypt ${ZEPHYR_MCUBOOT_MODULE_DIR}/ext/tinycrypt-sha512/lib)
zephyr_include_directories(${tinycrypt}/include)
# With one, our glue needs no more than that header.
if(NOT CONFIG_BOOT_SIGNATURE_TYPE_NONE)
  return()
endif()
zephyr_library_sources(${tinycrypt}/source/sha512.c)

function(merkleboot_replace_sha256 folder)
  set(copy ${CMAKE_BINARY_DIR}/zephyr/merkleboot/image_validate.c)
  merkleboot_widen_digest_buffer(${copy} ${folder})
  set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS
    ${folder}/boot/bootutil/src/image_validate.c
  )
  set(replaced NO)
  foreach(target app zephyr merkleboot)
    target_include_directories(${target} BEFORE PRIVATE ${CMAKE_CURRENT_FUNCTION_LIST_DIR})
    get_target_property(before ${target} SOURCES)
    set(sources ${before})
    list(FILTER sources EXCLUDE REGEX "/bootutil/src/image_validate[.]c$")
    if(NOT sources STREQUAL before)
      set_property(TARGET ${target} PROPERTY SOURCES ${sources} ${copy})
      set(replaced YES)
    endif()
  endforeach()
  if(NOT replaced)
    message(FATAL_ERROR "merkleboot: cannot find image_validate.c in this MCUboot's build.")
  endif()
endfunction()

# MCUboot has yet to list its sources.
cmake_language(DEFER DIRECTORY ${APPLICATION_SOURCE_DIR}
  CALL merkleboot_replace_sha256 ${ZEPHYR_MCUBOOT_MODULE_DIR}
)
