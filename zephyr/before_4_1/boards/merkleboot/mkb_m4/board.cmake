# SPDX-License-Identifier: Apache-2.0

include(${CMAKE_CURRENT_LIST_DIR}/../../../../../boards/merkleboot/mkb_m4/board.cmake)
