/* SPDX-License-Identifier: Apache-2.0 */

/*
 * No read leaves the slot. That is a relation between offsets and sizes, which Eva's intervals
 * cannot hold, so WP proves it: of mkb_source_read(), and of each function that makes one source
 * out of another. The claim is that every call meets the `requires` of the prototypes that come
 * before the module's source.
 */

#define MKB_SHA256_BLOCKS

#include "image/ram.h"
#include "verify/lms.h"

/*@ axiomatic Slot {
  @	logic integer slot_start;
  @	logic integer slot_end;
  @ }
  @ predicate within(integer offset, integer size) =
  @	slot_start <= offset && offset + size <= slot_end <= UINT32_MAX;
  @ predicate in_slot(struct mkb_source *source) = within(source->offset, source->size);
  @*/

/* The context of a slot that is read through mkb_read_memory(). */
extern const uint8_t *const memory;

#define IN_AREA(tlv, slot) ((tlv)->next <= (tlv)->end <= (slot)->size)
#define AT_TLV(tlv, slot)  (IN_AREA(tlv, slot) && (tlv)->value + (tlv)->size == (tlv)->next)
#define IS_SOUND(summary)  ((summary)->signer == \null || in_slot(&(summary)->signature))

/*@ requires within(offset, size);
  @ assigns \nothing;
  @*/
int read_flash(mkb_offset offset, size_t size);

/*@ requires in_slot(source);
  @ assigns buffer[0 .. size - 1];
  @ ensures \result ==> position + size <= source->size;
  @*/
bool read_bytes(const struct mkb_source *source, mkb_offset position, uint8_t *buffer, size_t size);

/*@ requires in_slot(signature);
  @ assigns \nothing;
  @*/
mkb_result verify_signature(const struct mkb_source *signature);

/*@ requires in_slot(signature);
  @ assigns \nothing;
  @*/
mkb_result mkb_lms_verify(const struct mkb_key *tree, const uint8_t *message, size_t message_size,
			  const struct mkb_source *signature);

/*@ assigns \nothing;
  @ ensures \result <= 0x100000;
  @*/
mkb_offset signature_size_of(const struct mkb_key *key);

/*@ assigns \nothing; */
static inline uint16_t mkb_get_le16(const uint8_t *p);

/*@ assigns \nothing; */
static inline uint32_t mkb_get_le32(const uint8_t *p);

/*@ assigns \nothing; */
static inline uint32_t mkb_get_be32(const uint8_t *p);

/*@ assigns \nothing; */
static inline mkb_offset mkb_lms_signature_size(const struct mkb_lms_key *key);

/*@ assigns \nothing; */
bool compute(void);

/*@ assigns \nothing;
  @ ensures \result <==> result == MKB_OK;
  @*/
bool mkb_is_ok(mkb_result result);

/*@ assigns \nothing; */
mkb_result mkb_error(mkb_result result);

/*@ assigns *key;
  @ ensures \result ==> key->ots.n <= 32;
  @*/
bool mkb_lms_parse_key(struct mkb_lms_key *key, const struct mkb_encoding *encoding,
		       const uint8_t *raw);

/*@ requires in_slot(slot);
  @ assigns \nothing;
  @*/
mkb_result verify_slot(const struct mkb_source *slot);

/*@ requires \forall integer offset; data == memory + offset ==> within(offset, size);
  @ assigns \nothing;
  @*/
void hash_bytes(const uint8_t *data, size_t size);

/*@ requires \false;
  @ assigns \nothing;
  @*/
void mkb_lms_steps(struct mkb_lms_chains *chains, uint32_t *node, uint32_t label,
		   unsigned int steps);

#define read(context, offset, buffer, size) read &&read_flash(offset, size)
#include "verify/verify.c"
#undef read

/*@ requires in_slot(source);
  @ ensures \result ==> position + size <= \old(source->size);
  @*/
bool mkb_source_read(const struct mkb_source *source, mkb_offset position, void *buffer,
		     size_t size);

#define mkb_source_read                        read_bytes
#define mkb_verify(key, message, size, source) verify_signature(source)
#define mkb_boot_verify(boot, id, slot, ...)   verify_slot(slot)
#define counter_offset(key)                    counter_offset ? signature_size_of(key) : 0
#define mkb_equal(a, b, size)                  compute()
#define mkb_sha256_init(sha)
#define mkb_sha256_update(sha, data, size)
#define mkb_sha256_final(sha, digest) compute()

#include "image/format.c"
#include "image/policy.c"
#include "image/ram.c"
#include "verify/lms.c"

#undef mkb_sha256_update
#define mkb_sha256_update(sha, data, size) hash_bytes(data, size)
#define mkb_wipe(secret, size)
#include "image/image.c"

/*@ assigns *header;
  @ ensures \result == MKB_OK ==>
  @	32 <= header->body_size + header->header_size + header->protected_size <= slot_size;
  @*/
mkb_result mkb_image_parse_header(struct mkb_image_header *header, const uint8_t *raw,
				  mkb_offset slot_size);

/*@ requires in_slot(slot) && \separated(cursor, slot);
  @ assigns cursor->type, cursor->size, cursor->value;
  @ ensures \result == MKB_OK ==>
  @	cursor->value == cursor->next + 4 && cursor->value <= slot->size &&
  @	(cursor->next <= cursor->end ==> cursor->value <= cursor->end);
  @*/
static mkb_result read_prefix(struct mkb_tlv_cursor *cursor, const struct mkb_source *slot);

/*@ requires in_slot(slot) && \separated(cursor, slot);
  @ assigns *cursor;
  @ ensures \result == MKB_OK && !protected_area ==> IN_AREA(cursor, slot);
  @*/
mkb_result mkb_tlv_open(struct mkb_tlv_cursor *cursor, const struct mkb_source *slot,
			const struct mkb_image_header *header, bool protected_area);

/*@ requires in_slot(slot) && \separated(cursor, slot);
  @ assigns *cursor;
  @ ensures \result == MKB_OK && \old(IN_AREA(cursor, slot)) ==> AT_TLV(cursor, slot);
  @*/
mkb_result mkb_tlv_next(struct mkb_tlv_cursor *cursor, const struct mkb_source *slot);

/*@ requires in_slot(slot);
  @ assigns \nothing;
  @*/
static mkb_result check_digest(const struct mkb_source *slot, const struct mkb_tlv_cursor *tlv,
			       const uint8_t *digest, size_t size);

/*@ requires in_slot(slot);
  @ assigns *found;
  @*/
static mkb_result find_key(size_t *found, const struct mkb_key_table *table,
			   const struct mkb_source *slot, uint32_t position);

/*@ requires in_slot(slot);
  @ assigns summary->claims.revokes;
  @*/
static mkb_result take_revocations(struct tlv_summary *summary, const struct mkb_source *slot,
				   const struct mkb_tlv_cursor *tlv);

/*@ assigns \nothing; */
static uint8_t revocable_by(const struct mkb_key_table *table, size_t signer);

/*@ assigns \nothing; */
static enum tlv_role role_for(const struct mkb_key_table *table, uint16_t type);

/*@ assigns \nothing; */
static enum tlv_role role_of(uint16_t type);

/*@ assigns \nothing; */
static bool may_sign(const struct mkb_key_table *table, const struct mkb_key *key);

/*@ requires in_slot(slot) && IN_AREA(tlv, slot) && IS_SOUND(summary);
  @ requires \separated(summary, slot, tlv);
  @ assigns *tlv, *summary;
  @ ensures \result == MKB_OK ==> IN_AREA(tlv, slot) && IS_SOUND(summary);
  @*/
static mkb_result take_signature(struct tlv_summary *summary, const struct mkb_source *slot,
				 struct mkb_tlv_cursor *tlv, size_t place);

/*@ requires in_slot(slot) && AT_TLV(tlv, slot) && IS_SOUND(summary);
  @ requires \separated(summary, slot, tlv);
  @ assigns summary->signature;
  @ ensures IS_SOUND(summary);
  @*/
static void take_compressed_signature(struct tlv_summary *summary, const struct mkb_source *slot,
				      const struct mkb_tlv_cursor *tlv);

/*@ requires in_slot(slot) && IS_SOUND(summary) && \separated(summary, slot);
  @ requires \valid(summary) && \valid_read(slot);
  @ assigns *summary;
  @ ensures \result == MKB_OK ==> IS_SOUND(summary);
  @*/
static mkb_result walk_tlvs(struct tlv_summary *summary, const struct mkb_source *slot,
			    const struct mkb_image_header *header, const uint8_t *digest);

/*@ requires in_slot(&summary->signature);
  @ assigns *summary, message[0 .. UINT16_MAX];
  @ ensures in_slot(&summary->signature);
  @*/
static mkb_result take_counter(struct tlv_summary *summary, uint8_t *message);

/*@ requires in_slot(slot) && IS_SOUND(summary) && \separated(summary, slot);
  @ requires \valid(summary) && \valid_read(slot);
  @ assigns *summary, message[0 .. UINT16_MAX];
  @ ensures \result == MKB_OK ==> in_slot(&summary->signature);
  @*/
static mkb_result select_signature(struct tlv_summary *summary, const struct mkb_source *slot,
				   const struct mkb_image_header *header, uint8_t *message);

/*@ requires in_slot(slot) && \valid_read(slot); */
struct mkb_key_claims mkb_policy_unverified_claims(const struct mkb_source *slot,
						   const struct mkb_image_header *header,
						   const struct mkb_key_table *table);

/*@ requires in_slot(slot) && \valid_read(slot); */
mkb_result mkb_policy_verify(const struct mkb_source *slot, const struct mkb_image_header *header,
			     uint8_t *message, const struct mkb_key_table *table,
			     struct mkb_key_claims *claims);

/*@ requires in_slot(slot) && \valid_read(slot); */
static inline mkb_result mkb_image_authenticate(const struct mkb_source *slot,
						const struct mkb_image_header *header,
						uint8_t *message, const struct mkb_key *keys,
						size_t key_count);

/*@ requires in_slot(slot) && \valid_read(slot) && \separated(slot, header);
  @ requires slot->context == memory && \valid_read(memory);
  @ assigns *header;
  @*/
mkb_result mkb_image_digest(const struct mkb_source *slot, struct mkb_image_header *header,
			    uint8_t *digest);

/*@ requires in_slot(slot) && \valid_read(slot);
  @ requires slot->context == memory && \valid_read(memory);
  @*/
mkb_result mkb_image_verify(const struct mkb_source *slot, const struct mkb_key *keys,
			    size_t key_count, struct mkb_image_header *header);

/*@ requires in_slot(ram) && \valid_read(ram) && \valid(copy) && \separated(copy, ram);
  @ assigns *copy;
  @ ensures \result == MKB_OK ==> in_slot(copy);
  @*/
mkb_result mkb_ram_find_copy(struct mkb_source *copy, const struct mkb_source *ram,
			     const uint8_t *raw_header);

/*@ requires in_slot(ram) && \valid_read(ram); */
mkb_result mkb_ram_verify(const struct mkb_bootloader *boot, struct mkb_slot_id id,
			  const struct mkb_source *ram, const uint8_t *raw_header, uint8_t *message,
			  struct mkb_key_claims *claims);

/*@ requires in_slot(rest);
  @ assigns field[0 .. size - 1];
  @ ensures \result == MKB_STEP_PASSED ==> position + size <= rest->size;
  @*/
static mkb_result read_field(const struct mkb_source *rest, uint32_t position, uint8_t *field,
			     size_t size);

/*@ requires in_slot(rest) && \valid(rest) && \valid(key) && \valid(buffer);
  @ requires \base_addr(key) != \base_addr(buffer) && \separated(key, rest);
  @ assigns *key, *rest, buffer[0 .. 55];
  @ ensures in_slot(rest);
  @*/
static mkb_result verify_signed_public_key(struct mkb_lms_key *key, struct mkb_source *rest,
					   uint8_t *buffer);

/*@ requires in_slot(signature) && \valid_read(signature); */
static mkb_result verify_hss(const struct mkb_key *raw, const uint8_t *message, size_t message_size,
			     const struct mkb_source *signature);
