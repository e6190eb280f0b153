/* Sixteen is the library's unit of work on every tier: children of a node, triangles of a leaf,
 * receivers of a packet, packets of a tile. */
#ifndef GN_BASE_GROUP_H
#define GN_BASE_GROUP_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#define GN_INLINE static inline __attribute__((always_inline))

/* Starts fetching `offset` bytes past `base`, which may be beyond its array. */
GN_INLINE void gn_prefetch(const void *base, size_t offset)
{
    __builtin_prefetch((const void *)((uintptr_t)base + offset)); /* NOLINT(*-no-int-to-ptr) */
}

#define GN_GROUP 16

/* One number for each member. */
typedef struct gn_group {
    _Alignas(64) float at[GN_GROUP];
} gn_group;

/* A set of members, a bit each. */
typedef uint32_t gn_bits;

#define GN_WHOLE_GROUP 0xffffu

/* Runs a statement with the int `member` set to each bit of `bits`, from the lowest. The bits are
 * read once. Leave the loop early only by `return`. */
#define GN_EACH_BIT(member, bits)                                                                  \
    for (uint64_t member##_left = (bits); member##_left; member##_left &= member##_left - 1)       \
        for (int(member) = __builtin_ctzll(member##_left); (member) >= 0; (member) = -1)

GN_INLINE int gn_bits_count(uint64_t bits)
{
    return __builtin_popcountll(bits);
}

GN_INLINE int gn_bits_first(uint64_t bits)
{
    return __builtin_ctzll(bits);
}

#endif
