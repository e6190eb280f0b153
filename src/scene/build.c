/* Builds 16-wide trees from two-way splits.
 *
 * Long runs are split level by level, all runs of a level at once. Each short run then becomes a
 * subtree on one thread. Nodes are formed on the way back up: two siblings pool their children
 * while those fit in one node, and only then is the fuller one closed. So every node but the root
 * is more than half full, where splitting from the top would leave the many lowest ones sparse. */
#include "base/memory.h"
#include "base/parallel.h"
#include "scene/split.h"

enum {
    SHORT_RUN = 8192,
    DEEPEST_SPLIT =
        GN_DEEPEST_TREE - 32 /* runs are simply halved from here on, which bounds all recursion */
};

/* The children of a node that is not yet closed. */
typedef struct brood {
    uint32_t links[GN_GROUP];
    uint32_t count;
} brood;

typedef struct draft {
    gn_tree_job *job;
    brood *nodes;
    atomic_uint node_count;
} draft;

typedef struct run {
    draft *tree;
    uint32_t first, count, depth;
    uint32_t below;  /* long runs: the items in the first half */
    size_t children; /* long runs: the index of the first half; the second follows it */
    brood brood;
} run;

static uint32_t close_node(draft *tree, const brood *children)
{
    uint32_t index = atomic_fetch_add(&tree->node_count, 1);
    tree->nodes[index] = *children;
    return index;
}

static void merge(draft *tree, brood *into, brood *other)
{
    while (into->count + other->count > GN_GROUP) {
        brood *fuller = into->count >= other->count ? into : other;
        fuller->links[0] = close_node(tree, fuller);
        fuller->count = 1;
    }
    memcpy(into->links + into->count, other->links, other->count * sizeof(uint32_t));
    into->count += other->count;
}

static uint32_t split(const draft *tree, uint32_t first, uint32_t count, uint32_t depth)
{
    const gn_tree_job *job = tree->job;
    uint32_t large = depth == 0 ? gn_items_split_off_large(job->items, count) : 0;
    if (large)
        return large;
    return depth < DEEPEST_SPLIT ? gn_items_split(job->items + first, count, job->leaf_size)
                                 : count / 2;
}

static void build_subtree(draft *tree, uint32_t first, uint32_t count, uint32_t depth,
                          brood *result)
{
    if (count <= tree->job->leaf_size) {
        result->links[0] = gn_leaf_link(first, count);
        result->count = count > 0;
        return;
    }
    uint32_t below = split(tree, first, count, depth);
    brood second;
    build_subtree(tree, first, below, depth + 1, result);
    build_subtree(tree, first + below, count - below, depth + 1, &second);
    merge(tree, result, &second);
}

static void process_run(void *data, size_t index, void *scratch)
{
    (void)scratch;
    run *self = (run *)data + index;
    if (self->count > SHORT_RUN)
        self->below = split(self->tree, self->first, self->count, self->depth);
    else
        build_subtree(self->tree, self->first, self->count, self->depth, &self->brood);
}

/* Processes the `count` runs given, and all the halves that come of them. */
static gn_status process_runs(gn_context *context, run **runs, size_t *count)
{
    double total = 1, done = 0;
    for (size_t i = 0; i < *count; i++)
        total += (*runs)[i].count;
    for (size_t begin = 0, end = *count; begin < end; begin = end, end = *count) {
        GN_TRY(gn_progress(context, "build", done / total));
        GN_TRY(gn_parallel_for(
            context, &(gn_loop){.body = process_run, .data = *runs + begin, .count = end - begin}));
        GN_TRY(GN_RESERVE(context, *runs, end + 2 * (end - begin)));
        for (run *whole = *runs + begin; whole < *runs + end; whole++) {
            if (whole->count <= SHORT_RUN) {
                done += whole->count;
                continue;
            }
            whole->children = *count;
            run half = {whole->tree, whole->first, whole->below, .depth = whole->depth + 1};
            (*runs)[(*count)++] = half;
            half.first += whole->below;
            half.count = whole->count - whole->below;
            (*runs)[(*count)++] = half;
        }
    }
    return gn_progress(context, "build", 1);
}

static gn_status finish_tree(gn_context *context, draft *tree, const brood *root)
{
    if (root->count == 0)
        return GN_OK;
    uint32_t count = close_node(tree, root) + 1;
    gn_node *nodes = gn_allocate_zeroed(context, count, sizeof *nodes);
    if (!nodes)
        return GN_ERROR_MEMORY;
    for (uint32_t i = 0; i < count; i++)
        for (uint32_t child = 0; child < GN_GROUP; child++)
            nodes[i].links[child] =
                child < tree->nodes[i].count ? tree->nodes[i].links[child] : GN_NONE;
    tree->job->tree = (gn_tree){nodes, count};
    return GN_OK;
}

/* Every node but the root has nine children or more. */
static size_t most_nodes(const gn_tree_job *job)
{
    return job->count / 8 + 1;
}

static gn_status build(gn_context *context, gn_tree_job *jobs, size_t count, draft *trees,
                       brood *nodes, run **runs)
{
    GN_TRY(GN_RESERVE(context, *runs, count));
    for (size_t i = 0; i < count; nodes += most_nodes(&jobs[i++])) {
        trees[i] = (draft){.job = &jobs[i], .nodes = nodes};
        (*runs)[i] = (run){.tree = &trees[i], .count = jobs[i].count};
    }
    size_t run_count = count;
    GN_TRY(process_runs(context, runs, &run_count));

    for (run *whole = *runs + run_count; whole-- != *runs;)
        if (whole->count > SHORT_RUN) {
            whole->brood = (*runs)[whole->children].brood;
            merge(whole->tree, &whole->brood, &(*runs)[whole->children + 1].brood);
        }
    for (size_t i = 0; i < count; i++)
        GN_TRY(finish_tree(context, &trees[i], &(*runs)[i].brood));
    return GN_OK;
}

gn_status gn_trees_build(gn_context *context, gn_tree_job *jobs, size_t count)
{
    size_t node_count = 0;
    for (size_t i = 0; i < count; i++) {
        jobs[i].tree = (gn_tree){0};
        node_count += most_nodes(&jobs[i]);
    }
    draft *trees = gn_allocate(context, count, sizeof *trees);
    brood *nodes = trees ? gn_allocate(context, node_count, sizeof *nodes) : NULL;
    run *runs = NULL;
    gn_status status = nodes ? build(context, jobs, count, trees, nodes, &runs) : GN_ERROR_MEMORY;
    for (size_t i = 0; status != GN_OK && i < count; i++)
        gn_release(context, jobs[i].tree.nodes);
    gn_release(context, runs);
    gn_release(context, nodes);
    gn_release(context, trees);
    return status;
}
