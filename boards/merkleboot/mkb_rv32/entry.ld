/* SPDX-License-Identifier: Apache-2.0 */

KEEP(*(.image_entry))
