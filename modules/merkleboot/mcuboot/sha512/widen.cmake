# SPDX-License-Identifier: Apache-2.0

# Without a classical signature, MCUboot's image_validate.c reads the image's hash TLV into 32 bytes
# of its stack, so any image would overflow them with a longer hash. This writes `copy`: the file
# of the MCUboot at `folder`, with that buffer widened. It compiles only with our sha.h.
function(merkleboot_widen_digest_buffer copy folder)
  set(sources ${folder}/boot/bootutil/src)
  set(narrow "uint8_t buf[SIG_BUF_SIZE];")
  file(READ ${sources}/image_validate.c text)
  string(FIND "${text}" "${narrow}" place)
  if(place EQUAL -1)
    message(FATAL_ERROR "merkleboot: cannot give this MCUboot room for SHA-384 or SHA-512.")
  endif()
  string(REPLACE "${narrow}" "uint8_t buf[MKB_LONG_DIGEST_SIZE];" text "${text}")
  string(REPLACE "\"bootutil_priv.h\"" "\"${sources}/bootutil_priv.h\"" text "${text}")
  file(WRITE ${copy}.new "${text}")
  configure_file(${copy}.new ${copy} COPYONLY)
endfunction()
