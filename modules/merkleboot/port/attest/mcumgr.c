/* SPDX-License-Identifier: Apache-2.0 */

/* The group's place in mcumgr. Its one work queue runs every transport's requests, in turn. */

#include <string.h>

#include <merkleboot/zephyr.h>
#include <zcbor_encode.h>
#include <zephyr/mgmt/mcumgr/mgmt/handlers.h>
#include <zephyr/mgmt/mcumgr/mgmt/mgmt.h>
#include <zephyr/mgmt/mcumgr/smp/smp.h>

#include "exchange.h"

BUILD_ASSERT(CONFIG_MCUMGR_TRANSPORT_NETBUF_SIZE >= 160,
	     "merkleboot: an SMP buffer must hold a nonce and a leaf, or a public key");

static uint8_t buffer[MKB_TOKEN_MAX_HEAD + CONFIG_MERKLEBOOT_ATTEST_BUFFER_SIZE];
static struct mkb_exchange exchange = {
	.signer = &mkb_zephyr_signer,
	.buffer = buffer,
	.buffer_size = sizeof(buffer),
};

static int answer(struct smp_streamer *streamer, enum mkb_command command)
{
	zcbor_state_t *reply = streamer->writer->zs;
	mkb_result result =
		IS_ENABLED(CONFIG_MERKLEBOOT_ATTEST_MOUNT) ? mkb_zephyr_mount() : MKB_OK;
	const char *reason;

	if (result == MKB_OK) {
		result = mkb_exchange_answer(&exchange, command, streamer->reader->zs, reply);
	}
	if (result == MKB_OK) {
		return MGMT_ERR_EOK;
	}
	reason = mkb_attest_result_text(result);
	return smp_add_cmd_err(reply, MKB_ATTEST_GROUP, (uint16_t)result) &&
			       zcbor_tstr_put_lit(reply, "rsn") &&
			       zcbor_tstr_encode_ptr(reply, reason, strlen(reason))
		       ? MGMT_ERR_EOK
		       : MGMT_ERR_EMSGSIZE;
}

static int offer(struct smp_streamer *streamer)
{
	return answer(streamer, MKB_COMMAND_OFFER);
}

static int sign(struct smp_streamer *streamer)
{
	return answer(streamer, MKB_COMMAND_SIGN);
}

static const struct mgmt_handler handlers[] = {
	[MKB_COMMAND_OFFER] = {.mh_read = offer},
	[MKB_COMMAND_SIGN] = {.mh_write = sign},
};

static struct mgmt_group group = {
	.mg_handlers = handlers,
	.mg_handlers_count = ARRAY_SIZE(handlers),
	.mg_group_id = MKB_ATTEST_GROUP,
#ifdef CONFIG_MCUMGR_GRP_ENUM_DETAILS_NAME
	.mg_group_name = "merkleboot attest",
#endif
};

static void register_group(void)
{
	mgmt_register_group(&group);
}

MCUMGR_HANDLER_DEFINE(merkleboot_attest, register_group);
