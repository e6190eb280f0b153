/* Little-endian numbers at any address. */
#ifndef GN_FORMATS_IO_BYTES_H
#define GN_FORMATS_IO_BYTES_H

#include <stdint.h>
#include <string.h>

#define GN_DEFINE_LOAD(name, type)                                                                 \
    static inline type name(const char *bytes)                                                     \
    {                                                                                              \
        type value;                                                                                \
        memcpy(&value, bytes, sizeof value);                                                       \
        return value;                                                                              \
    }

GN_DEFINE_LOAD(gn_load_u16, uint16_t)
GN_DEFINE_LOAD(gn_load_u32, uint32_t)
GN_DEFINE_LOAD(gn_load_u64, uint64_t)

#endif
