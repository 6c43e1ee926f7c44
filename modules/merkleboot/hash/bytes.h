/* SPDX-License-Identifier: Apache-2.0 */

/* Byte order, copying and comparing, without a C library. */

#ifndef MKB_HASH_BYTES_H_
#define MKB_HASH_BYTES_H_

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

/* Keeps a function's locals off its caller's frame, which deeper calls would inherit. */
#ifdef __GNUC__
#define MKB_OWN_FRAME __attribute__((noinline))
#else
#define MKB_OWN_FRAME
#endif

/* C99 has no _Static_assert. */
#define MKB_STATIC_ASSERT(condition) extern char mkb_static_assertion[(condition) ? 1 : -1]

/* The CPU moves a little-endian word at any address in one instruction. */
#if defined(__GNUC__) && (defined(__ARM_FEATURE_UNALIGNED) || defined(__x86_64__)) &&              \
	__BYTE_ORDER__ == __ORDER_LITTLE_ENDIAN__
#define MKB_UNALIGNED_WORDS
#endif

static inline uint16_t mkb_get_le16(const uint8_t *p)
{
	return (uint16_t)((unsigned int)p[1] << 8 | p[0]);
}

static inline uint32_t mkb_get_le32(const uint8_t *p)
{
	return (uint32_t)p[3] << 24 | (uint32_t)p[2] << 16 | (uint32_t)p[1] << 8 | p[0];
}

static inline uint32_t mkb_get_be32(const uint8_t *p)
{
#ifdef MKB_UNALIGNED_WORDS
	uint32_t value;

	__builtin_memcpy(&value, p, 4);
	return __builtin_bswap32(value);
#else
	return (uint32_t)p[0] << 24 | (uint32_t)p[1] << 16 | (uint32_t)p[2] << 8 | p[3];
#endif
}

static inline void mkb_put_be32(uint8_t *p, uint32_t value)
{
#ifdef MKB_UNALIGNED_WORDS
	value = __builtin_bswap32(value);
	__builtin_memcpy(p, &value, 4);
#else
	p[0] = (uint8_t)(value >> 24);
	p[1] = (uint8_t)(value >> 16);
	p[2] = (uint8_t)(value >> 8);
	p[3] = (uint8_t)value;
#endif
}

/* Between the CPU's byte order and big-endian, either way. */
static inline uint32_t mkb_big_endian(uint32_t word)
{
	return mkb_get_be32((const uint8_t *)&word);
}

/* Big-endian bytes to words. The two may be the same memory. */
static inline void mkb_get_words(uint32_t *words, const uint8_t *bytes, size_t count)
{
	for (size_t i = 0; i < count; i++) {
		words[i] = mkb_get_be32(bytes + 4 * i);
	}
}

/* Words to big-endian bytes. The two may be the same memory. */
static inline void mkb_put_words(uint8_t *bytes, const uint32_t *words, size_t count)
{
	for (size_t i = 0; i < count; i++) {
		mkb_put_be32(bytes + 4 * i, words[i]);
	}
}

static inline void mkb_copy_words(uint32_t *to, const uint32_t *from, size_t count)
{
	for (size_t i = 0; i < count; i++) {
		to[i] = from[i];
	}
}

static inline void mkb_zero_words(uint32_t *words, size_t count)
{
	for (size_t i = 0; i < count; i++) {
		words[i] = 0;
	}
}

static inline void mkb_copy(uint8_t *to, const uint8_t *from, size_t size)
{
#ifdef MKB_UNALIGNED_WORDS
	for (; size >= 4; size -= 4, to += 4, from += 4) {
		__builtin_memcpy(to, from, 4);
	}
#endif
	for (size_t i = 0; i < size; i++) {
		to[i] = from[i];
	}
}

static inline bool mkb_equal(const uint8_t *a, const uint8_t *b, size_t size)
{
	uint8_t difference = 0;

	for (size_t i = 0; i < size; i++) {
		difference |= (uint8_t)(a[i] ^ b[i]);
	}
	return difference == 0;
}

/* Clears a secret with stores that the compiler may not drop. */
static inline void mkb_wipe(void *secret, size_t size)
{
	volatile uint8_t *bytes = secret;

	for (size_t i = 0; i < size; i++) {
		bytes[i] = 0;
	}
}

#endif /* MKB_HASH_BYTES_H_ */
