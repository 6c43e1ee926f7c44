/* SPDX-License-Identifier: Apache-2.0 */

#ifndef SIGNER_RIG_H_
#define SIGNER_RIG_H_

#include <string.h>

#include <merkleboot/zephyr.h>
#include <zephyr/storage/flash_map.h>
#include <zephyr/ztest.h>

#define TOP_HEIGHT    3U
#define BOTTOM_HEIGHT 2U
#define CAPACITY      BIT(TOP_HEIGHT + BOTTOM_HEIGHT)

static struct mkb_signer *const signer = &mkb_zephyr_signer;
static const struct mkb_gmss_type type = {24, 2, {TOP_HEIGHT, BOTTOM_HEIGHT}, {3, 3}};

struct signature {
	uint8_t bytes[3900];
	size_t size;
};

/* A sink's callback, for a signature. */
int collect(void *context, const uint8_t *data, size_t size);
mkb_result sign(struct signature *signature);
struct mkb_signer_status status(void);
bool is_valid(const struct signature *signature);
/* Returns the index of a valid signature, or CAPACITY. */
uint32_t index_of(const struct signature *signature);
void generate(void);
void start_blank(void *fixture);

#endif /* SIGNER_RIG_H_ */
