/* SPDX-License-Identifier: Apache-2.0 */

/*
 * Puts the reason for a refusal in mcumgr's answer, which would otherwise blame the flash. The
 * decision is not made here. The linker sends each group's registration to this file.
 */

#include <string.h>
#include <zephyr/mgmt/mcumgr/grp/img_mgmt/img_mgmt.h>
#include <zephyr/mgmt/mcumgr/mgmt/mgmt.h>
#include <zephyr/mgmt/mcumgr/smp/smp.h>

#include "check.h"

/* More than any release's image group has. */
#define MAX_HANDLERS 12

static const struct mgmt_handler *originals;

static int explain(struct smp_streamer *streamer, int command)
{
	int status;

	mkb_refusal = NULL;
	status = originals[command].mh_write(streamer);
	if (mkb_refusal == NULL) {
		return status;
	}
	MGMT_CTXT_SET_RC_RSN(streamer, mkb_refusal);
	return MGMT_ERR_ECORRUPT;
}

static int write_state(struct smp_streamer *streamer)
{
	return explain(streamer, IMG_MGMT_ID_STATE);
}

static int upload(struct smp_streamer *streamer)
{
	return explain(streamer, IMG_MGMT_ID_UPLOAD);
}

__typeof__(mgmt_register_group) __real_mgmt_register_group, __wrap_mgmt_register_group;

void __wrap_mgmt_register_group(struct mgmt_group *group)
{
	static struct mgmt_handler handlers[MAX_HANDLERS];

	if (group->mg_group_id == MGMT_GROUP_ID_IMAGE && originals == NULL &&
	    group->mg_handlers_count <= MAX_HANDLERS) {
		originals = group->mg_handlers;
		memcpy(handlers, originals, group->mg_handlers_count * sizeof(*handlers));
		handlers[IMG_MGMT_ID_UPLOAD].mh_write = upload;
		if (originals[IMG_MGMT_ID_STATE].mh_write != NULL) {
			handlers[IMG_MGMT_ID_STATE].mh_write = write_state;
		}
		group->mg_handlers = handlers;
	}
	__real_mgmt_register_group(group);
}
