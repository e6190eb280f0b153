/* Shadow rays, a tile at a time. One group of threads walks the tree once for 256 receivers.
 *
 * Each round has two halves. In the first, 16 entries come off a shared stack and a thread takes
 * each of their children or triangles. A child that may shade a receiver is pushed, and a triangle
 * is listed for the packets that it may shade. In the second, a thread is a receiver again, and
 * tests its packet's triangles. So nothing is read twice, threads hardly diverge, and a round's
 * reads all wait for memory together.
 *
 * What is rare is left over for lone.comp, which keeps this shader small: contacts that need a
 * search, lights that fill the sky, and tiles whose rays have too little in common.
 *
 * SOFT: the light has a size. SHORT_RAYS: ambient occlusion. PLANAR: planar shadows. CUTOUTS: some
 * meshes are alpha-tested. */
#version 430 core
#extension GL_GOOGLE_include_directive : require
#include "gl/shaders/beam.glsl"
#include "gl/shaders/cover.glsl"
#include "gl/shaders/planes.glsl"

layout(local_size_x = TILE_SIZE) in;

const uint GROUP = 16u, STACK_SIZE = 640u, LIST_WORDS = TILE_SIZE / 32u;

/* Written between beams. */
shared uint leader;
shared vec3 leader_position;
shared uint greatest; /* a float: the most that rays stray from a lamp, or the z of a short one */
shared vec4 receiver_sides[TILE_SIZE], packet_sides[GROUP];
shared float receiver_z[TILE_SIZE], packet_z[GROUP];

/* Written in a round's first half. */
shared uvec2 stack[STACK_SIZE]; /* a link, and the placement whose tree it is of */
shared uint push_count;         /* since the beam began */
shared vec4 listed_corners[3 * TILE_SIZE]; /* beside them: the z key, placement and address */
shared vec4 listed_sides[TILE_SIZE];
shared uint lists[2 * GROUP * LIST_WORDS]; /* a bit a triangle, by packet; rounds alternate */

/* Written in its second half. */
shared uint live[GROUP], live_packets;

#define thread gl_LocalInvocationIndex
#define SYNCHRONISE() memoryBarrierShared(); barrier()

/* This thread's receiver. */
receiver self;
ray shadow;
keys own_keys;
penumbra seen;
int own_plane;
int verdict;
uint turns;

uint packets_under(keys box)
{
    uint packets = 0u;
    for (uint i = 0u; i < GROUP; i++)
        packets |= may_shade(box, packet_sides[i], packet_z[i]) ? 1u << i : 0u;
    return packets & live_packets;
}

/* A packet that straddles an outline has wide keys, so its receivers have the last word. */
bool may_shade_any(keys box)
{
    uint packets = packets_under(box), members = 0u, first = 0u;
    while ((packets | members) != 0u) {
        if (members == 0u) {
            uint packet = uint(findLSB(packets));
            packets &= packets - 1u;
            members = live[packet];
            first = GROUP * packet;
        }
        uint member = first + uint(findLSB(members));
        members &= members - 1u;
        turns++;
        if (may_shade(box, receiver_sides[member], receiver_z[member]))
            return true;
    }
    return false;
}

vec4 least_sides(uint packets)
{
    vec4 least = vec4(HUGE);
    for (uint i = 0u; i < GROUP; i++)
        least = (packets >> i & 1u) != 0u ? min(least, packet_sides[i]) : least;
    return least;
}

void list_triangle(beam b, triangle t, uint first_list)
{
    keys box = keys_of_triangle(b, t);
    uint packets = packets_under(box);
#ifndef SOFT
    if (packets != 0u && misses_by_edges(b, t, least_sides(packets)))
        return;
#endif
    if (packets == 0u)
        return;
    listed_corners[thread] = vec4(t.a, box.z);
    listed_corners[TILE_SIZE + thread] = vec4(t.b, intBitsToFloat(t.placement | 0x40000000));
    listed_corners[2u * TILE_SIZE + thread] = vec4(t.c, intBitsToFloat(t.address | 0x40000000));
    listed_sides[thread] = box.sides;
    for (; packets != 0u; packets &= packets - 1u)
        atomicOr(lists[first_list + uint(findLSB(packets)) * LIST_WORDS + thread / 32u],
                 1u << thread % 32u);
}

/* The first half of a round. A child goes to `push_count` + `stack_shift`. */
void cull_member(beam b, uvec2 entry, uint stack_shift, uint first_list)
{
    int placement = int(entry.y), member = int(thread % GROUP);
    tree held = tree_of(placement);
    affine m = turn(affine_at(placement), b.face);
    if (is_leaf(entry.x)) {
        int address = held.items + 3 * (leaf_first(entry.x) + member);
        if (member < leaf_count(entry.x))
            list_triangle(b, triangle_at(m, placement, address), first_list);
        return;
    }
    int address = held.nodes + NODE_TEXELS * int(entry.x) + 2 * member;
    uvec4 child = words_at(address);
    vec3 extent = floats_at(address + 1).xyz;
    if (child.w == NO_LINK ||
        !may_shade_any(keys_of_child(b, m, uintBitsToFloat(child.xyz), extent)))
        return;
    if (held.shape == SHAPE_WORLD && is_leaf(child.w)) {
        placement = held.items + PLACEMENT_TEXELS * leaf_first(child.w);
        child.w = tree_of(placement).root;
    }
    uint slot = atomicAdd(push_count, 1u) + stack_shift;
    if (slot < STACK_SIZE)
        stack[slot] = uvec2(child.w, placement);
}

int meet_listed(uint index, int face)
{
    vec4 a = listed_corners[index];
    if (!may_shade(keys(listed_sides[index], a.w), own_keys.sides, own_keys.z))
        return MISSED;
    vec4 b = listed_corners[TILE_SIZE + index], c = listed_corners[2u * TILE_SIZE + index];
    triangle t = triangle(a.xyz, b.xyz, c.xyz, floatBitsToInt(b.w) & 0x3fffffff,
                          floatBitsToInt(c.w) & 0x3fffffff);
#if defined(SOFT)
    return cover_samples(seen, shadow, t, face, turns);
#elif defined(PLANAR)
    return meet_projection(shadow, t, own_plane, face);
#else
    return meet_triangle(shadow, t, false);
#endif
}

/* The second half. Says whether the receiver is still live. */
bool meet_list(uint list, int face)
{
    for (uint word = 0u; word < LIST_WORDS; word++)
        for (uint bits = lists[list + word]; bits != 0u; bits &= bits - 1u) {
            int met = meet_listed(32u * word + uint(findLSB(bits)), face);
            verdict = met == MISSED ? verdict : met;
            if (met == BLOCKED)
                return false;
            turns++;
        }
    if (turns > most_turns)
        verdict = UNDECIDED;
    return turns <= most_turns;
}

void retire()
{
    uint bit = 1u << thread % GROUP;
    if (atomicAnd(live[thread / GROUP], ~bit) == bit)
        atomicAnd(live_packets, ~(1u << thread / GROUP));
}

/* Shares the keys of the receivers that are live, and of their packets. */
void share_keys(bool is_live)
{
    receiver_sides[thread] = is_live ? own_keys.sides : vec4(HUGE);
    receiver_z[thread] = is_live ? own_keys.z : HUGE;
    SYNCHRONISE();
    if (thread < GROUP) {
        keys least = keys(vec4(HUGE), HUGE);
        uint members = 0u;
        for (uint i = 0u; i < GROUP; i++) {
            uint member = (i + thread) % GROUP; /* staggered across the memory's banks */
            float z = receiver_z[GROUP * thread + member];
            least =
                keys(min(least.sides, receiver_sides[GROUP * thread + member]), min(least.z, z));
            members |= z < HUGE ? 1u << member : 0u;
        }
        packet_sides[thread] = least.sides;
        packet_z[thread] = least.z;
        live[thread] = members;
        atomicOr(live_packets, members != 0u ? 1u << thread : 0u);
    }
}

/* Every condition that decides a barrier is the same in all threads. */
void walk(beam b, bool is_live)
{
    uint height = 1u, taken = 1u, pushed = 0u;
    uvec2 entry = uvec2(tree_of(world).root, world);
    for (uint round_number = 0u;; round_number++) {
        SYNCHRONISE();
        if (live_packets == 0u || height == 0u)
            break;
        if (height > STACK_SIZE || round_number == most_rounds) {
            verdict = is_live ? UNDECIDED : verdict;
            break;
        }
        uint these_lists = round_number % 2u * GROUP * LIST_WORDS;
        uint stack_shift = height - taken - pushed;
        if (thread / GROUP < taken)
            cull_member(b, entry, stack_shift, these_lists);

        SYNCHRONISE();
        pushed = push_count;
        height = pushed + stack_shift;
        /* A filling stack is taken more slowly, and so deeper first. */
        taken = min(height, clamp((STACK_SIZE - min(height, STACK_SIZE)) / 24u, 1u, GROUP));
        if (thread / GROUP < taken && height <= STACK_SIZE)
            entry = stack[height - 1u - thread / GROUP];
        if (thread < GROUP * LIST_WORDS)
            lists[GROUP * LIST_WORDS - these_lists + thread] = 0u;
        if (is_live && !meet_list(these_lists + thread / GROUP * LIST_WORDS, b.face)) {
            is_live = false;
            retire();
        }
    }
}

void finish()
{
    if (verdict == UNDECIDED)
        leave_over(self);
#ifdef SOFT
    else if (!seen.is_split)
        settle(self, vec3(verdict == MISSED));
    else
        add_fan(self, seen.open);
#else
    else
        add_term(self, float(verdict == MISSED));
#endif
}

/* Says whether the receiver needs a beam, and otherwise deals with it. */
bool begin(out int face)
{
    face = 0;
    if (!read_receiver(gl_WorkGroupID.x * TILE_SIZE + thread, self))
        return false;
    vec3 direction = toward_light(self.position);
    face = face_of(direction);
    shadow = ray_from(self, direction, face);
#ifdef SOFT
    if (!is_narrow(direction, face)) {
        leave_over(self);
        return false;
    }
    seen = penumbra_of(self, face);
    if (seen.open == uvec2(0u) && !seen.is_split) {
        settle(self, vec3(0.0));
        return false;
    }
#else
    bool is_risen = is_above_horizon(self, direction);
    if (!is_risen || direction == vec3(0.0)) {
        add_term(self, float(is_risen));
        return false;
    }
#endif
#ifdef PLANAR
    return enter_plane(self, own_plane);
#else
    return true;
#endif
}

void main()
{
    int face;
    bool is_traced = begin(face), is_waiting = is_traced;
    verdict = MISSED;
    turns = 0u;
    if (thread == 0u)
        leader = NO_LINK;

    /* Near a lamp, a tile's rays may be on several faces. The first that waits leads each beam. */
    for (;;) {
        SYNCHRONISE();
        if (is_waiting)
            atomicMin(leader, 8u * thread + uint(face));
        if (thread == 0u)
            greatest = push_count = live_packets = 0u;
        lists[thread] = 0u;
        SYNCHRONISE();
        uint first = leader;
        if (first == NO_LINK)
            break;
        if (thread == first / 8u)
            leader_position = self.position;
        SYNCHRONISE();
        if (thread == 0u)
            leader = NO_LINK;
        beam b = beam_through(leader_position, int(first % 8u));
        bool is_live = is_waiting && face == b.face;
        is_waiting = is_waiting && !is_live;
#ifdef SOFT
        if (b.depth > 0.0 && is_live)
            atomicMax(greatest, floatBitsToUint(stray_of(b, shadow.origin)));
        SYNCHRONISE();
        b.spread += 2.0 * b.depth * uintBitsToFloat(greatest);
#elif defined(SHORT_RAYS)
        if (is_live)
            atomicMax(greatest, floatBitsToUint(max(shadow.origin.z - b.anchor.z, 1e-30)));
        SYNCHRONISE();
        b.end = uintBitsToFloat(greatest) + turn(light_centre, b.face).z * light_reach;
#endif
        own_keys = keys_of_receiver(b, shadow.origin);
        share_keys(is_live);
        walk(b, is_live);
        if (is_distant)
            break;
    }
    if (is_traced)
        finish();
    check_loops();
}
