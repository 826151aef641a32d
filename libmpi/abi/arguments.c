#include "abi/arguments.h"

#include <stdatomic.h>
#include <sys/param.h>

native_handle *datatypes_to_fill(struct scratch *scratch, const MPI_Datatype *types, int64_t count)
{
    native_handle *natives = types ? scratch_take(scratch, count, sizeof *natives) : NULL;

    for (int64_t i = 0; natives && i < count; i++)
        natives[i] = 0;
    return natives;
}

void export_datatypes(MPI_Datatype *types, int64_t count, const native_handle *natives)
{
    for (int64_t i = 0; i < count && natives[i]; i++)
        types[i] = (MPI_Datatype)export_handle(CLASS_DATATYPE, natives[i]);
}

struct native_status *status_to_change(const MPI_Status *status, struct native_status *room)
{
    if (!status_to_fill(status, room))
        return NULL;

    import_status(room, status);
    return room;
}

struct native_status *status_to_read(const MPI_Status *status, struct native_status *room)
{
    if (!status_to_change(status, room))
        return NULL;

    room->error = import_error(status->MPI_ERROR);
    return room;
}

const int *import_numbers(struct scratch *scratch, const int *numbers, int count,
                          translator *import)
{
    int *natives = numbers ? scratch_take(scratch, count, sizeof *natives) : NULL;

    for (int i = 0; natives && i < count; i++)
        natives[i] = (int)import(numbers[i]);
    return natives;
}

void export_numbers(int *numbers, int count, translator *export)
{
    for (int i = 0; i < count; i++)
        numbers[i] = (int)export(numbers[i]);
}

int export_string(char *to, size_t room, const char *native)
{
    size_t length = strnlen(native, room - 1);

    memcpy(to, native, length);
    to[length] = '\0';
    return (int)length;
}

int export_port(const char *function, char *to, const char *native)
{
    if (!native[export_string(to, MPI_MAX_PORT_NAME, native)])
        return MPI_SUCCESS;
    return keel_bridge()->raise(0, function, NATIVE_ERR_OTHER,
                                "the port's name is too long for the MPI that this program was "
                                "built for; choose fewer addresses with transport.tcp.interfaces");
}

/* The attribute is the address of a number, which has to outlast the call. */
static const void *lasting(int64_t number)
{
    static const int numbers[] = {-4, -3, -2, -1, 0, 1, 2, 3, 4};

    return &numbers[number + 4];
}

void export_attribute(int key, void *place)
{
    static atomic_int last_used_code;
    const void **attribute = place;
    const int *number = *attribute;

    switch (import_keyval(key)) {
    case NATIVE_HOST:
    case NATIVE_IO:
        *attribute = lasting(export_rank(*number));
        break;
    case NATIVE_WIN_CREATE_FLAVOR:
        *attribute = lasting(export_flavor(*number));
        break;
    case NATIVE_WIN_MODEL:
        *attribute = lasting(export_model(*number));
        break;
    case NATIVE_LASTUSEDCODE:
        last_used_code = export_error(*number);
        *attribute = &last_used_code;
        break;
    }
}

/* The constants come last among the integers, whether or not the type has large counts. */
void export_contents(MPI_Datatype type, int *integers)
{
    MPI_Count count;
    MPI_Count others;
    int combiner;

    PMPI_Type_get_envelope_c(type, &count, &others, &others, &others, &combiner);
    if (combiner == MPI_COMBINER_SUBARRAY || combiner == MPI_COMBINER_DARRAY)
        export_numbers(&integers[count - 1], 1, export_order);

    if (combiner == MPI_COMBINER_DARRAY) {
        int dimensions = integers[2];
        int *sizes = &integers[count - 1 - dimensions];

        export_numbers(sizes - 2 * dimensions, dimensions, export_distribution);
        export_numbers(sizes - dimensions, dimensions, export_darg);
    }
}

void export_detached(void *place)
{
    *(void **)place = (void *)export_buffer((intptr_t) * (void **)place);
}

void export_spawn_errors(int *codes)
{
    int count = keel_bridge()->take_failed_spawns();

    export_numbers(codes, codes ? count : 0, export_error_class);
}
