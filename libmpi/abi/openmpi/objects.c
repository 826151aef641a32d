/* The objects whose addresses are handles. Nothing is kept in them, but the loader wants their
 * sizes to be those that a program was linked with. */
#include "abi.h"

enum {
    COMM_SIZE = 512,
    DATATYPE_SIZE = 512,
    ERRHANDLER_SIZE = 1024,
    FILE_SIZE = 1536,
    GROUP_SIZE = 256,
    INFO_SIZE = 256,
    MESSAGE_SIZE = 256,
    OP_SIZE = 2048,
    REQUEST_SIZE = 256,
    SESSION_SIZE = 512,
    WIN_SIZE = 512,
};

#define OBJECT(name, size, native) COMMON_BLOCK char name[size];
#include "objects.inc"

/* Keel has no such types, so a call refuses them. */
OBJECT(ompi_mpi_2cplex, DATATYPE_SIZE, 0)
OBJECT(ompi_mpi_2dblcplex, DATATYPE_SIZE, 0)
#undef OBJECT

struct object_slot keel_by_address[ADDRESS_SLOTS];

static void enter(const void *address, native_handle native)
{
    size_t slot = ADDRESS_SLOT(address);

    while (keel_by_address[slot].address)
        slot = (slot + 1) % ADDRESS_SLOTS;
    keel_by_address[slot] = (struct object_slot){(intptr_t)address, native};
}

__attribute__((constructor)) static void enter_all(void)
{
#define OBJECT(name, size, native) enter(name, native);
#include "objects.inc"
}
