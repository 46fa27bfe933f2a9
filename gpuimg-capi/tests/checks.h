/* Assertions for the C and C++ tests. A failure names its line and ends the program. */
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include <gpuimg.h>

#define CHECK(condition) \
    ((condition) ? (void)0 : (fprintf(stderr, "%s:%d: %s\n%s\n", __FILE__, __LINE__, #condition, gpuimg_error_message()), exit(1)))
#define OK(call) CHECK((call) == GPUIMG_OK)
#define FAILS(status, phrase, call) CHECK((call) == (status) && strstr(gpuimg_error_message(), phrase))
#define REFUSED(phrase, call) FAILS(GPUIMG_INVALID, phrase, call)
