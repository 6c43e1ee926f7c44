# SPDX-License-Identifier: Apache-2.0

# An image's signing script. Zephyr's own script, or the SDK's, still decides which files to make,
# and with which options, but runs sign.py where it would run imgtool.

include(${CMAKE_CURRENT_LIST_DIR}/../compat.cmake)
include(${CMAKE_CURRENT_LIST_DIR}/key.cmake)
include(${CMAKE_CURRENT_LIST_DIR}/slots.cmake)

# Adds the target merkleboot_public_key, which writes `key` to the file that `result` then names.
# It runs in every build, because a key file's date says nothing of which key it holds. That file's
# date changes only with the key.
function(merkleboot_public_key result key)
  set(pem ${PROJECT_BINARY_DIR}/merkleboot/public.pem)
  file(MAKE_DIRECTORY ${PROJECT_BINARY_DIR}/merkleboot)
  add_custom_target(merkleboot_public_key
    COMMAND "${MERKLEBOOT_COMMAND}" getpub -k "${key}" -o ${pem}.new
    COMMAND ${CMAKE_COMMAND} -E copy_if_different ${pem}.new ${pem}
    BYPRODUCTS ${pem}
    COMMENT "Reading the merkleboot public key"
    VERBATIM
  )
  set(${result} ${pem} PARENT_SCOPE)
endfunction()

function(merkleboot_sign)
  if(NOT (CONFIG_BUILD_OUTPUT_BIN OR CONFIG_BUILD_OUTPUT_HEX))
    message(FATAL_ERROR "merkleboot: signing needs CONFIG_BUILD_OUTPUT_BIN or _HEX.")
  endif()
  merkleboot_signing_key(key can_sign sign_with)
  merkleboot_slot(slot)
  set(binary ${PROJECT_BINARY_DIR}/${KERNEL_BIN_NAME})
  # Every output is made from one input, so that they share a digest and a leaf.
  set(input ${binary})
  if(CONFIG_BUILD_OUTPUT_HEX)
    set(input ${PROJECT_BINARY_DIR}/${KERNEL_HEX_NAME})
  endif()
  set(reserved 0)
  zephyr_get(classical VAR SYSBUILD_MERKLEBOOT_CLASSICAL_SIGN_WITH)

  if(can_sign)
    merkleboot_find_command()
    set(command "${MERKLEBOOT_COMMAND}" sign --key "${key}" --effort ${CONFIG_MERKLEBOOT_SIGN_EFFORT})
    if(CONFIG_MERKLEBOOT_STOCK_MCUBOOT)
      list(APPEND command --stock-mcuboot)
    endif()
    if(CONFIG_PARTITION_MANAGER_ENABLED)
      # The slots have no size until every image is configured.
      zephyr_get(footer VAR SYSBUILD_MERKLEBOOT_FOOTER)
      math(EXPR reserved "${footer} + 0")
    else()
      merkleboot_max_image_size(max_size ${slot})
      if(max_size)
        list(APPEND command --max-size ${max_size})
      endif()
    endif()
    # Signing follows linking, so another key has to cause a new link.
    merkleboot_public_key(public_key "${key}")
    add_dependencies(${logical_target_for_zephyr_elf} merkleboot_public_key)
  else()
    if(classical)
      message(FATAL_ERROR
        "merkleboot: SB_CONFIG_MERKLEBOOT_CLASSICAL_SIGN_WITH needs a build that can also make our "
        "signature."
      )
    endif()
    # imgtool makes the image, to be signed elsewhere.
    merkleboot_find_imgtool(command)
    list(APPEND command sign)
    set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS "${key}")
    set(notice "merkleboot: the key is a public key, so the application is NOT SIGNED and will not boot.")
    message(WARNING "${notice} Sign zephyr.signed.bin or .hex with 'merkleboot sign --build'.")
  endif()

  # Zephyr gives post-build commands to the shell unquoted, so the key's path goes by file.
  set(folder ${PROJECT_BINARY_DIR}/merkleboot)
  list(JOIN command "\n" words)
  file(GENERATE OUTPUT ${folder}/sign.txt
    CONTENT "${binary}\n${input}\n${reserved}\n${sign_with}\n${classical}\n${words}\n"
  )
  configure_file(${CMAKE_CURRENT_FUNCTION_LIST_DIR}/sign.py ${folder}/sign.py COPYONLY
    FILE_PERMISSIONS OWNER_READ OWNER_WRITE OWNER_EXECUTE
  )
  set_property(TARGET ${logical_target_for_zephyr_elf} APPEND PROPERTY
    LINK_DEPENDS ${public_key} ${folder}/sign.txt ${folder}/sign.py
  )
  set_property(GLOBAL PROPERTY MERKLEBOOT_IMGTOOL_CALL ${folder}/call.json)
  merkleboot_run_signing_script(${folder}/sign.py ${slot})
  if(NOT can_sign)
    set_property(GLOBAL APPEND PROPERTY extra_post_build_commands
      COMMAND ${CMAKE_COMMAND} -E echo "${notice}"
    )
  endif()
endfunction()

merkleboot_sign()
