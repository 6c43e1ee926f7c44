/* SPDX-License-Identifier: Apache-2.0 */

#ifndef LAB_PEER_H_
#define LAB_PEER_H_

#include <stdbool.h>
#include <stdint.h>

struct field {
	const uint8_t *bytes;
	uint32_t size;
};

/* One whole verification, with all its working memory on the stack. Each algorithm defines it. */
bool peer_verify(const struct field *key, const struct field *message,
		 const struct field *signature);

#endif /* LAB_PEER_H_ */
