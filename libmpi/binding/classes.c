#include "binding/classes.h"

#include "comm/comm.h"
#include "error/handler.h"
#include "io/file.h"
#include "op/op.h"

/* Their headers clash with that of files. */
extern struct object_class session_class, win_class;

static const struct object_class *const classes[CLASS_COUNT] = {
    [CLASS_COMM] = &comm_class,
    [CLASS_DATATYPE] = &datatype_class,
    [CLASS_ERRHANDLER] = &errhandler_class,
    [CLASS_FILE] = &file_class,
    [CLASS_OP] = &op_class,
    [CLASS_SESSION] = &session_class,
    [CLASS_WIN] = &win_class,
};

const struct object_class *class_numbered(enum handle_class number)
{
    return classes[number];
}

enum handle_class number_of_class(const struct object_class *class)
{
    enum handle_class number = CLASS_COMM;

    while (classes[number] != class)
        number++;
    return number;
}
