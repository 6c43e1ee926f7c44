/* SPDX-License-Identifier: Apache-2.0 */

/* That interface over liblzma, without the Thumb filter. */

#include <lzma.h>
#include <nrf_compress/implementation.h>
#include <stdio.h>
#include <sysflash/sysflash.h>

/* imgtool puts the dictionary's size and the coder's properties before the LZMA2 stream. */
#define PROPERTIES_SIZE 2

static lzma_stream stream;
static size_t to_skip;

static int start(void *instance, ...)
{
	lzma_options_lzma options = {.dict_size = 1 << 17};
	const lzma_filter filters[] = {{LZMA_FILTER_LZMA2, &options}, {LZMA_VLI_UNKNOWN, NULL}};

	to_skip = PROPERTIES_SIZE;
	return lzma_raw_decoder(&stream, filters);
}

static int stop(void *instance)
{
	lzma_end(&stream);
	return 0;
}

static size_t chunk_size(void *instance)
{
	return CONFIG_NRF_COMPRESS_CHUNK_SIZE;
}

static int decompress(void *instance, const uint8_t *input, size_t input_size, bool last,
		      uint32_t *used, uint8_t **output, uint32_t *output_size)
{
	static uint8_t buffer[2 * AREA_SIZE];
	lzma_ret result;

	puts("decompressing");
	stream.next_in = input + to_skip;
	stream.avail_in = input_size - to_skip;
	stream.next_out = *output = buffer;
	stream.avail_out = sizeof(buffer);
	to_skip = 0;
	result = lzma_code(&stream, LZMA_RUN);
	*used = (uint32_t)(input_size - stream.avail_in);
	*output_size = (uint32_t)(sizeof(buffer) - stream.avail_out);
	return result == LZMA_OK || result == LZMA_STREAM_END ? 0 : -1;
}

struct nrf_compress_implementation *nrf_compress_implementation_find(uint16_t type)
{
	static struct nrf_compress_implementation lzma = {start, stop, chunk_size, decompress};

	return &lzma;
}
