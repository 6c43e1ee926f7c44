# SPDX-License-Identifier: Apache-2.0

list(APPEND DTS_ROOT ${CMAKE_CURRENT_LIST_DIR}/../common)
