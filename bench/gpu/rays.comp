/* The baseline for rays: one a thread through a binary tree whose nodes hold both children's boxes
 * (Aila and Laine, 2009), with Moeller and Trumbore's test, ending at the first hit. */
layout(local_size_x = 8, local_size_y = 8) in;

struct node {
    vec4 first_xy, second_xy, both_z; /* low and high of each */
    ivec4 links;                      /* a leaf is ~(16 first + count) */
};

layout(std430, binding = 0) restrict readonly buffer nodes_block {
    node nodes[];
};
layout(std430, binding = 1) restrict readonly buffer triangles_block {
    vec4 triangles[]; /* a corner and two edges */
};
layout(binding = 0) uniform sampler2D positions;
layout(binding = 1) uniform sampler2D normals;
layout(binding = 0, r32f) restrict uniform image2D result;

layout(location = 0) uniform float lift;
layout(location = 1) uniform int count;      /* of `lights` */
layout(location = 2) uniform vec2 weights;   /* of the result so far, and of each light */
layout(location = 3) uniform vec4 lights[16]; /* w is 0 for a direction */

const int DONE = 0x7fffffff;

bool meets_triangle(int index, vec3 origin, vec3 direction, float reach)
{
    vec3 offset = origin - triangles[3 * index].xyz;
    vec3 first = triangles[3 * index + 1].xyz, second = triangles[3 * index + 2].xyz;
    vec3 p = cross(direction, second), q = cross(offset, first);
    vec3 uvt = vec3(dot(offset, p), dot(direction, q), dot(second, q)) / dot(first, p);
    return uvt.x >= 0.0 && uvt.y >= 0.0 && uvt.x + uvt.y <= 1.0 && uvt.z > 0.0 && uvt.z < reach;
}

/* Where the ray enters and leaves a box, given its times at the six sides. */
vec2 span_of(vec4 xy, vec2 z, float reach)
{
    return vec2(max(max(min(xy.x, xy.y), min(xy.z, xy.w)), max(min(z.x, z.y), 0.0)),
                min(min(max(xy.x, xy.y), max(xy.z, xy.w)), min(max(z.x, z.y), reach)));
}

bool is_blocked(vec3 origin, vec3 direction, float reach)
{
    vec3 pace = 1.0 / mix(direction, vec3(1e-20), equal(direction, vec3(0.0))),
         start = origin * pace;
    int stack[64], height = 1, link = 0;
    stack[0] = DONE;
    while (link != DONE) {
        while (link >= 0 && link != DONE) {
            node n = nodes[link];
            vec4 z = n.both_z * pace.z - start.z;
            vec2 a = span_of(n.first_xy * pace.xxyy - start.xxyy, z.xy, reach);
            vec2 b = span_of(n.second_xy * pace.xxyy - start.xxyy, z.zw, reach);
            bool meets_first = a.x <= a.y, meets_second = b.x <= b.y;
            bool takes_first = meets_first && (!meets_second || a.x <= b.x);
            link = takes_first ? n.links.x : n.links.y;
            if (meets_first && meets_second)
                stack[height++] = takes_first ? n.links.y : n.links.x;
            else if (!meets_first && !meets_second)
                link = stack[--height];
        }
        for (; link < 0; link = stack[--height])
            for (int i = 0; i < (~link & 15); i++)
                if (meets_triangle((~link >> 4) + i, origin, direction, reach))
                    return true;
    }
    return false;
}

void main()
{
    ivec2 pixel = ivec2(gl_GlobalInvocationID.xy);
    if (any(greaterThanEqual(pixel, imageSize(result))))
        return;
    vec3 position = texelFetch(positions, pixel, 0).xyz, normal = texelFetch(normals, pixel, 0).xyz;
    bool is_hole = isnan(position.x);
    float sum = weights.x > 0.0 ? imageLoad(result, pixel).x : 0.0;
    position += lift * normal;
    for (int i = 0; i < count && !is_hole; i++) {
        vec3 direction = lights[i].xyz - lights[i].w * position;
        if (dot(normal, direction) > 0.0 &&
            !is_blocked(position, direction, lights[i].w > 0.0 ? 1.0 : 1e30))
            sum += weights.y;
    }
    imageStore(result, pixel, vec4(is_hole ? 1.0 : sum));
}
