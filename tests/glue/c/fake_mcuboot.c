/* SPDX-License-Identifier: Apache-2.0 */

/* MCUboot's call of its image check, in miniature. Each PART is compiled on its own. */

int bootutil_img_validate(int image);
int __real_bootutil_img_validate(int image);
int second_path(int image);

#if PART == 1

volatile int slot;

int main(void)
{
#ifdef BYPASS
	slot = second_path(slot);
#endif
#ifndef NEVER_CALLED
	slot = bootutil_img_validate(slot);
#endif
	return 0;
}

#elif PART == 2

__attribute__((noinline)) int bootutil_img_validate(int image)
{
	return image * 3;
}

/* The linker does not wrap a call within the file that defines the function. */
int second_path(int image)
{
	return bootutil_img_validate(image) + 1;
}

#else

int __wrap_bootutil_img_validate(int image)
{
	return __real_bootutil_img_validate(image) + 2;
}

#endif
