/* The open regions and pauses of a goroutine. */
#include "model/model.h"

#include "common/hash.h"

#define LEAST_ROOM UINT64_C(16)
#define MOST_SHARING 64

gt_range *gt_range_open(gt_model *model, uint64_t key, gotrace_text name, size_t tasks)
{
    uint8_t size_class = 0;
    while (LEAST_ROOM << size_class < name.size + (uint64_t)tasks * sizeof key)
        size_class++;
    gt_range *range = model->spare_ranges[size_class];
    if (range)
        model->spare_ranges[size_class] = range->outer;
    else if (!(range =
                   gt_arena_take(model->memory, &model->ranges, sizeof *range + (LEAST_ROOM << size_class))))
        return NULL;
    *range = (gt_range){NULL, key, (uint32_t)name.size, 0, size_class};
    if (name.size)
        memcpy(range->name, name.data, name.size);
    return range;
}

static size_t used_by(const gt_range *range, size_t more)
{
    return range->name_size + more * sizeof range->key;
}

bool gt_region_open(gt_model *model, gt_range **regions, uint64_t task, gotrace_text name)
{
    gt_range *inner = *regions;
    bool is_alike = inner && gt_same_text(gt_range_name(inner), name);
    if (is_alike && inner->more < MOST_SHARING &&
        used_by(inner, inner->more + 1U) <= LEAST_ROOM << inner->size_class) {
        memcpy(inner->name + used_by(inner, inner->more++), &inner->key, sizeof task);
        inner->key = task;
        return true;
    }
    gt_range *range = gt_range_open(model, task, name, is_alike ? GT_MIN(2U * inner->more + 2, 48) : 0);
    if (range) {
        range->outer = inner;
        *regions = range;
    }
    return range;
}

void gt_range_close(gt_model *model, gt_range **link)
{
    gt_range *range = *link;
    if (range->more) {
        memcpy(&range->key, range->name + used_by(range, --range->more), sizeof range->key);
        return;
    }
    *link = range->outer;
    range->outer = model->spare_ranges[range->size_class];
    model->spare_ranges[range->size_class] = range;
}

bool gt_region_at(const gt_range *regions, size_t depth, uint64_t *task, gotrace_text *name)
{
    for (; regions && depth > regions->more; regions = regions->outer)
        depth -= regions->more + 1U;
    if (!regions)
        return false;
    *name = gt_range_name(regions);
    memcpy(task,
           depth ? regions->name + used_by(regions, regions->more - depth) : (const char *)&regions->key,
           sizeof *task);
    return true;
}

bool gt_ranges_copy(gt_model *model, const gt_range *ranges, gt_range **link)
{
    for (*link = NULL; ranges; ranges = ranges->outer, link = &(*link)->outer) {
        gotrace_text all = {ranges->name, used_by(ranges, ranges->more)};
        if (!(*link = gt_range_open(model, ranges->key, all, 0)))
            return false;
        (*link)->name_size = ranges->name_size;
        (*link)->more = ranges->more;
    }
    return true;
}
