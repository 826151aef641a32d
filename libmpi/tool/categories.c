/* Categories. An item belongs to the one with which its name begins, or else to the last. */
#include "procedures.h"
#include "tool/tool.h"

#include <string.h>

static const struct item known[] = {
    {"engine", "Matching, flow control and waiting"},
    {"transport", "How messages travel"},
    {"collective", "How collectives run"},
    {"general", "Starting jobs, and all else"},
};

#define CATEGORIES ((int)LENGTH_OF(known))

static bool categories(int index, struct item *item)
{
    if (index < CATEGORIES)
        *item = known[index];
    return index < CATEGORIES;
}

/* No category holds another. */
static bool subcategories(int index, struct item *item)
{
    (void)index, (void)item;
    return false;
}

static int category_of(const struct item *item)
{
    int index = 0;

    while (index < CATEGORIES - 1 &&
           strncmp(item->name, known[index].name, strlen(known[index].name)) != 0)
        index++;
    return index;
}

/* Lists as many members as there is room for. `count`, which may be NULL, is of all of them. */
static int list_members(catalogue *items, int category, int room, int indices[], int *count)
{
    struct item item;
    int members = 0;

    if (category < 0 || category >= CATEGORIES)
        return MPI_T_ERR_INVALID_INDEX;

    for (int index = 0; items(index, &item); index++)
        if (category_of(&item) == category && members++ < room)
            indices[members - 1] = index;
    GIVE(count, members);
    return MPI_SUCCESS;
}

int mpi_t_category_get_num(int *num_cat)
{
    return count_items(categories, num_cat);
}

/* Only performance variables are ever added, as transports open. */
int mpi_t_category_changed(int *update_number)
{
    return count_items(performance_variables, update_number);
}

int mpi_t_category_get_index(const char *name, int *cat_index)
{
    return find_item(categories, name, cat_index);
}

int mpi_t_category_get_info(int cat_index, char *name, int *name_len, char *desc, int *desc_len,
                            int *num_cvars, int *num_pvars, int *num_categories)
{
    list_members(control_variables, cat_index, 0, NULL, num_cvars);
    list_members(performance_variables, cat_index, 0, NULL, num_pvars);
    list_members(subcategories, cat_index, 0, NULL, num_categories);
    return describe_item(categories, cat_index, name, name_len, desc, desc_len);
}

int mpi_t_category_get_num_events(int cat_index, int *num_events)
{
    return list_members(events, cat_index, 0, NULL, num_events);
}

int mpi_t_category_get_cvars(int cat_index, int len, int indices[])
{
    return list_members(control_variables, cat_index, len, indices, NULL);
}

int mpi_t_category_get_pvars(int cat_index, int len, int indices[])
{
    return list_members(performance_variables, cat_index, len, indices, NULL);
}

int mpi_t_category_get_events(int cat_index, int len, int indices[])
{
    return list_members(events, cat_index, len, indices, NULL);
}

int mpi_t_category_get_categories(int cat_index, int len, int indices[])
{
    return list_members(subcategories, cat_index, len, indices, NULL);
}
