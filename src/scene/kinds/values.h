/* A number that callers give either once or for each element. */
#ifndef GN_SCENE_KINDS_VALUES_H
#define GN_SCENE_KINDS_VALUES_H

#include <stddef.h>
#include <string.h>

static inline float gn_value_at(float shared, const float *array, size_t stride, size_t index)
{
    if (array)
        memcpy(&shared, (const char *)array + index * (stride ? stride : sizeof shared),
               sizeof shared);
    return shared;
}

#endif
