/* SPDX-License-Identifier: Apache-2.0 */

/* The signer's memory, its lock, and the queue for its offline step. */

#include <merkleboot/zephyr.h>
#include <zephyr/devicetree.h>
#include <zephyr/init.h>
#include <zephyr/kernel.h>
#include <zephyr/logging/log.h>

#include "partition.h"
#include "zephyr_flash.h"
#include "zephyr_signer.h"

LOG_MODULE_REGISTER(merkleboot_signer, CONFIG_MERKLEBOOT_SIGNER_LOG_LEVEL);

#if !DT_HAS_CHOSEN(merkleboot_signer_partition)
#error "CONFIG_MERKLEBOOT_SIGNER needs a chosen merkleboot,signer-partition in the devicetree"
#endif

#define PARTITION DT_CHOSEN(merkleboot_signer_partition)

BUILD_ASSERT(MKB_IS_PARTITION(PARTITION), "merkleboot,signer-partition must be a fixed partition");
MKB_CHECK_RESERVED(PARTITION, merkleboot_signer);

static uint8_t memory[CONFIG_MERKLEBOOT_SIGNER_MEMORY_SIZE];
/* A thread that waits to sign lends its priority to an offline step under way. */
static K_MUTEX_DEFINE(mutex);

#ifdef CONFIG_MERKLEBOOT_SIGNER_WORK_QUEUE
/* The system's queue is cooperative, and would hold up every other thread for a whole step. */
static struct k_work_q queue;
static K_KERNEL_STACK_DEFINE(stack, CONFIG_MERKLEBOOT_SIGNER_WORK_QUEUE_STACK_SIZE);

static void prepare(struct k_work *work)
{
	const mkb_result result = mkb_signer_prepare(&mkb_zephyr_signer);

	if (result != MKB_OK && result != MKB_ERR_UNMOUNTED) {
		LOG_ERR("offline step: %s", mkb_signer_result_text(result));
	}
}

static K_WORK_DEFINE(offline_step, prepare);
#endif

static void lock(void *context)
{
	(void)k_mutex_lock(&mutex, K_FOREVER);
}

static void unlock(void *context)
{
	(void)k_mutex_unlock(&mutex);
#ifdef CONFIG_MERKLEBOOT_SIGNER_WORK_QUEUE
	/* Every call ends here, so no way of signing is missed. A step that is not due is free. */
	if (k_current_get() != k_work_queue_thread_get(&queue)) {
		(void)k_work_submit_to_queue(&queue, &offline_step);
	}
#endif
}

struct mkb_signer mkb_zephyr_signer = {
	.memory = memory,
	.memory_size = sizeof(memory),
	.lock = lock,
	.unlock = unlock,
#ifdef CONFIG_MERKLEBOOT_SIGNER_SEAL
	.secret = mkb_zephyr_derive_secret,
#endif
};

atomic_t mkb_zephyr_is_generating;

mkb_result mkb_zephyr_mount(void)
{
	struct mkb_signer_status status;
	mkb_result result;

	lock(NULL);
	result = mkb_signer_get_status(&mkb_zephyr_signer, &status);
	if (result == MKB_ERR_UNMOUNTED) {
		result = atomic_get(&mkb_zephyr_is_generating)
				 ? MKB_ERR_UNFINISHED
				 : mkb_signer_mount(&mkb_zephyr_signer);
	}
	result = mkb_signer_cause(&mkb_zephyr_signer, result);
	unlock(NULL);
	return result;
}

static int init(void)
{
	const int error = mkb_zephyr_open_flash(&mkb_zephyr_signer.flash,
						MKB_PARTITION_ID(PARTITION, merkleboot_signer));

	/* The flash then has no sectors, and mkb_zephyr_mount() answers MKB_ERR_GEOMETRY. */
	if (error != 0) {
		LOG_ERR("the partition is not ready, or not whole pages of one size (%d)", error);
	}
#ifdef CONFIG_MERKLEBOOT_SIGNER_WORK_QUEUE
	k_work_queue_start(&queue, stack, K_KERNEL_STACK_SIZEOF(stack),
			   K_LOWEST_APPLICATION_THREAD_PRIO,
			   &(struct k_work_queue_config){.name = "merkleboot"});
#endif
	return error;
}

/* After every flash driver. */
SYS_INIT(init, POST_KERNEL, 99);
