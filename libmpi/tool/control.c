/* Control variables are a view of the settings. They can be written until MPI first starts. */
#include "engine/engine.h"
#include "procedures.h"
#include "tool/tool.h"

#include <keel/core/settings.h>

#include <inttypes.h>
#include <string.h>

#define TEXT_COUNT 1024

static struct handles handles;

static const struct keel_setting *setting_at(int index)
{
    const struct keel_setting *setting = index < 0 ? NULL : keel_next_setting(NULL);

    while (setting && index-- > 0)
        setting = keel_next_setting(setting);
    return setting;
}

bool control_variables(int index, struct item *item)
{
    const struct keel_setting *setting = setting_at(index);

    if (setting) {
        snprintf(item->name, sizeof item->name, "%s", setting->name);
        item->description = setting->help;
    }
    return setting;
}

/* A choice is its place among the choices, a size is bytes, and a duration is nanoseconds. */
static MPI_Datatype type_of(const struct keel_setting *setting)
{
    switch (setting->type) {
    case KEEL_SETTING_TEXT:
        return MPI_CHAR;
    case KEEL_SETTING_BOOLEAN:
    case KEEL_SETTING_CHOICE:
        return MPI_INT;
    default:
        return MPI_COUNT;
    }
}

/* The enumeration of a setting is its index, plus one. */
static const char *choices_of(MPI_T_enum enumeration)
{
    intptr_t index = (intptr_t)enumeration - 1;
    const struct keel_setting *setting = index < INT32_MAX ? setting_at((int)index) : NULL;

    if (setting && setting->type == KEEL_SETTING_BOOLEAN)
        return "false true";
    return setting ? setting->choices : NULL;
}

static bool find_choice(const char *choices, int index, char word[ITEM_NAME_SIZE])
{
    size_t length = 0;

    for (int place = 0; place <= index; place++) {
        choices += length + strspn(choices + length, ", ");
        length = strcspn(choices, ", ");
    }
    snprintf(word, ITEM_NAME_SIZE, "%.*s", (int)length, choices);
    return length > 0;
}

int mpi_t_enum_get_info(MPI_T_enum enumtype, int *num, char *name, int *name_len)
{
    const char *choices = choices_of(enumtype);
    char word[ITEM_NAME_SIZE];
    int count = 0;

    if (!choices)
        return MPI_T_ERR_INVALID_HANDLE;

    while (find_choice(choices, count, word))
        count++;
    GIVE(num, count);
    return describe_item(control_variables, (int)(intptr_t)enumtype - 1, name, name_len, NULL,
                         NULL);
}

int mpi_t_enum_get_item(MPI_T_enum enumtype, int index, int *value, char *name, int *name_len)
{
    const char *choices = choices_of(enumtype);
    char word[ITEM_NAME_SIZE];

    if (!choices)
        return MPI_T_ERR_INVALID_HANDLE;
    if (!find_choice(choices, index, word))
        return MPI_T_ERR_INVALID_INDEX;

    GIVE(value, index);
    give_text(word, name, name_len);
    return MPI_SUCCESS;
}

int mpi_t_cvar_get_num(int *num_cvar)
{
    return count_items(control_variables, num_cvar);
}

int mpi_t_cvar_get_index(const char *name, int *cvar_index)
{
    return find_item(control_variables, name, cvar_index);
}

int mpi_t_cvar_get_info(int cvar_index, char *name, int *name_len, int *verbosity,
                        MPI_Datatype *datatype, MPI_T_enum *enumtype, char *desc, int *desc_len,
                        int *bind, int *scope)
{
    int code = describe_item(control_variables, cvar_index, name, name_len, desc, desc_len);

    if (code)
        return code;

    MPI_T_enum enumeration = tool_handle(cvar_index + 1);
    GIVE(verbosity, MPI_T_VERBOSITY_USER_BASIC);
    GIVE(datatype, type_of(setting_at(cvar_index)));
    GIVE(enumtype, choices_of(enumeration) ? enumeration : MPI_T_ENUM_NULL);
    GIVE(bind, MPI_T_BIND_NO_OBJECT);
    GIVE(scope, MPI_T_SCOPE_ALL_EQ);
    return MPI_SUCCESS;
}

int mpi_t_cvar_handle_alloc(int cvar_index, void *obj_handle, MPI_T_cvar_handle *handle, int *count)
{
    const struct keel_setting *setting = setting_at(cvar_index);

    (void)obj_handle;
    if (!setting)
        return MPI_T_ERR_INVALID_INDEX;

    *handle = tool_handle(handles_add(&handles, (void *)setting));
    *count = setting->type == KEEL_SETTING_TEXT ? TEXT_COUNT : 1;
    return *handle ? MPI_SUCCESS : MPI_T_ERR_OUT_OF_HANDLES;
}

int mpi_t_cvar_handle_free(MPI_T_cvar_handle *handle)
{
    if (!handles_find(&handles, (uintptr_t)*handle))
        return MPI_T_ERR_INVALID_HANDLE;

    handles_remove(&handles, (int)(intptr_t)*handle);
    *handle = MPI_T_CVAR_HANDLE_NULL;
    return MPI_SUCCESS;
}

int mpi_t_cvar_read(MPI_T_cvar_handle handle, void *buf)
{
    const struct keel_setting *setting = handles_find(&handles, (uintptr_t)handle);

    if (!setting || !buf)
        return setting ? MPI_T_ERR_INVALID : MPI_T_ERR_INVALID_HANDLE;

    if (type_of(setting) == MPI_CHAR)
        snprintf(buf, TEXT_COUNT, "%s", setting->text);
    else if (type_of(setting) == MPI_INT)
        *(int *)buf = (int)setting->number;
    else
        *(MPI_Count *)buf = setting->number;
    return MPI_SUCCESS;
}

static void spell(const struct keel_setting *setting, const void *value, char text[TEXT_COUNT])
{
    if (type_of(setting) == MPI_CHAR)
        snprintf(text, TEXT_COUNT, "%.*s", TEXT_COUNT - 1, (const char *)value);
    else if (setting->type == KEEL_SETTING_CHOICE)
        find_choice(setting->choices, *(const int *)value, text);
    else if (setting->type == KEEL_SETTING_BOOLEAN)
        snprintf(text, TEXT_COUNT, "%d", *(const int *)value);
    else
        snprintf(text, TEXT_COUNT, "%" PRId64 "%s", *(const MPI_Count *)value,
                 setting->type == KEEL_SETTING_DURATION ? "ns" : "");
}

int mpi_t_cvar_write(MPI_T_cvar_handle handle, const void *buf)
{
    const struct keel_setting *setting = handles_find(&handles, (uintptr_t)handle);
    struct keel_error error;
    char text[TEXT_COUNT];

    if (!setting || !buf)
        return setting ? MPI_T_ERR_INVALID : MPI_T_ERR_INVALID_HANDLE;
    if (engine_job)
        return MPI_T_ERR_CVAR_SET_NEVER;

    spell(setting, buf, text);
    return keel_change_setting(setting->name, text, "MPI_T_cvar_write", &error) ? MPI_SUCCESS
                                                                                : MPI_T_ERR_INVALID;
}
