# SPDX-License-Identifier: Apache-2.0

include(${CMAKE_CURRENT_LIST_DIR}/../compat.cmake)
include(${CMAKE_CURRENT_LIST_DIR}/application.cmake)

# Sysbuild calls this once it knows every image, before it configures any.
function(merkleboot_pre_cmake)
  get_cmake_property(stale CACHE_VARIABLES)
  list(FILTER stale INCLUDE REGEX "^SYSBUILD_MERKLEBOOT_")
  foreach(name ${stale})
    unset(${name} CACHE)
  endforeach()
  if(NOT SB_CONFIG_MERKLEBOOT)
    return()
  endif()

  if(NOT SB_CONFIG_BOOTLOADER_MCUBOOT)
    message(FATAL_ERROR "merkleboot: SB_CONFIG_MERKLEBOOT needs SB_CONFIG_BOOTLOADER_MCUBOOT.")
  endif()
  merkleboot_refuse_unchecked_images()
  include(${CMAKE_CURRENT_FUNCTION_LIST_DIR}/key.cmake)
  merkleboot_find_command()
  merkleboot_share_outside_signers()

  # Not through Kconfig, which would silently overrule a different key in an image's own settings.
  set(number 0)
  foreach(option ${MERKLEBOOT_KEY_OPTIONS})
    math(EXPR number "${number} + 1")
    set(signs_application NO)
    if(number EQUAL SB_CONFIG_MERKLEBOOT_SIGNING_KEY)
      set(signs_application YES)
    endif()
    if(number EQUAL 1 OR signs_application OR NOT "${SB_CONFIG_${option}_FILE}" STREQUAL "")
      merkleboot_resolve_key(key SB_CONFIG_${option}_FILE "${APP_DIR}")
      set(SYSBUILD_${option}_FILE "${key}" CACHE INTERNAL "")
      set(SYSBUILD_${option}_IMAGES "${SB_CONFIG_${option}_IMAGES}" CACHE INTERNAL "")
    endif()
    if(signs_application)
      if(NOT "${SB_CONFIG_${option}_IMAGES}" MATCHES "^ *$|0")
        message(FATAL_ERROR
          "merkleboot: the application is image 0, which SB_CONFIG_${option}_IMAGES does not "
          "allow. Choose another SB_CONFIG_MERKLEBOOT_SIGNING_KEY."
        )
      endif()
      set(SYSBUILD_MERKLEBOOT_SIGNER "${key}" CACHE INTERNAL "")
    endif()
  endforeach()

  cmake_parse_arguments(arg "" "" IMAGES ${ARGN})
  if(NOT SB_CONFIG_MERKLEBOOT_STOCK_MCUBOOT)
    merkleboot_drop_default_signature(${arg_IMAGES})
    merkleboot_admit_our_tlvs()
    set_config_bool(mcuboot CONFIG_MERKLEBOOT y)
  endif()
  set_config_bool(${DEFAULT_IMAGE} CONFIG_MERKLEBOOT_SIGN y)

  # Only an image's own Kconfig says whether it is for MCUboot.
  get_property(before_mcuboot TARGET mcuboot PROPERTY CONFIGURE_DEPENDS)
  list(REMOVE_ITEM arg_IMAGES mcuboot)
  foreach(image ${arg_IMAGES})
    set_config_bool(${image} CONFIG_MERKLEBOOT_SYSBUILD y)
    set_config_bool(${image} CONFIG_MERKLEBOOT_STOCK_MCUBOOT "${SB_CONFIG_MERKLEBOOT_STOCK_MCUBOOT}")
    if(NOT image IN_LIST before_mcuboot)
      sysbuild_add_dependencies(CONFIGURE ${image} mcuboot)
      # The image's record has the classical keys that MCUboot's build generates.
      add_dependencies(${image} mcuboot)
    endif()
  endforeach()
endfunction()

# Sysbuild calls this after it has configured each image. MCUboot comes first.
function(merkleboot_post_image_cmake)
  cmake_parse_arguments(arg "" IMAGE IMAGES ${ARGN})
  if(NOT SB_CONFIG_MERKLEBOOT OR NOT arg_IMAGE STREQUAL "mcuboot")
    return()
  endif()

  merkleboot_describe_mcuboot()
  if(SB_CONFIG_MERKLEBOOT_STOCK_MCUBOOT)
    merkleboot_list_keys_for_stock_mcuboot()
    return()
  endif()

  sysbuild_get(enforced IMAGE mcuboot VAR CONFIG_MERKLEBOOT KCONFIG)
  if(NOT enforced)
    message(FATAL_ERROR
      "merkleboot: MCUboot came out without CONFIG_MERKLEBOOT, and would boot unsigned images."
    )
  endif()
  ExternalProject_Get_Property(mcuboot BINARY_DIR)
  set(SYSBUILD_MERKLEBOOT_TRUSTED_KEYS ${BINARY_DIR}/zephyr/merkleboot/keys.txt CACHE INTERNAL "")
endfunction()
