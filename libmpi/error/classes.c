/* What the standard's error classes mean. */
#include "error/codes.h"

#define TEXT_SIZE 48
#define TOOL(name) (MPI_T_ERR_##name - MPI_T_ERR_CANNOT_INIT)

static const char classes[][TEXT_SIZE] = {
    [MPI_SUCCESS] = "no error",
    [MPI_ERR_BUFFER] = "invalid buffer",
    [MPI_ERR_COUNT] = "invalid count",
    [MPI_ERR_TYPE] = "invalid datatype",
    [MPI_ERR_TAG] = "invalid tag",
    [MPI_ERR_COMM] = "invalid communicator",
    [MPI_ERR_RANK] = "invalid rank",
    [MPI_ERR_REQUEST] = "invalid request",
    [MPI_ERR_ROOT] = "invalid root",
    [MPI_ERR_GROUP] = "invalid group",
    [MPI_ERR_OP] = "invalid operation",
    [MPI_ERR_TOPOLOGY] = "invalid topology",
    [MPI_ERR_DIMS] = "invalid dimensions",
    [MPI_ERR_ARG] = "invalid argument",
    [MPI_ERR_UNKNOWN] = "unknown error",
    [MPI_ERR_TRUNCATE] = "message truncated",
    [MPI_ERR_OTHER] = "other error",
    [MPI_ERR_INTERN] = "internal error",
    [MPI_ERR_PENDING] = "request still pending",
    [MPI_ERR_IN_STATUS] = "see the error in each status",
    [MPI_ERR_ACCESS] = "permission denied",
    [MPI_ERR_AMODE] = "invalid access mode",
    [MPI_ERR_ASSERT] = "invalid assertion",
    [MPI_ERR_BAD_FILE] = "invalid file name",
    [MPI_ERR_BASE] = "invalid base address",
    [MPI_ERR_CONVERSION] = "a data conversion failed",
    [MPI_ERR_DISP] = "invalid displacement",
    [MPI_ERR_DUP_DATAREP] = "data representation defined already",
    [MPI_ERR_FILE_EXISTS] = "file exists",
    [MPI_ERR_FILE_IN_USE] = "file in use",
    [MPI_ERR_FILE] = "invalid file",
    [MPI_ERR_INFO_KEY] = "invalid info key",
    [MPI_ERR_INFO_NOKEY] = "info key not set",
    [MPI_ERR_INFO_VALUE] = "invalid info value",
    [MPI_ERR_INFO] = "invalid info object",
    [MPI_ERR_IO] = "input or output error",
    [MPI_ERR_KEYVAL] = "invalid attribute key",
    [MPI_ERR_LOCKTYPE] = "invalid lock type",
    [MPI_ERR_NAME] = "service name not published",
    [MPI_ERR_NO_MEM] = "out of memory",
    [MPI_ERR_NOT_SAME] = "arguments differ between ranks",
    [MPI_ERR_NO_SPACE] = "no space left",
    [MPI_ERR_NO_SUCH_FILE] = "no such file",
    [MPI_ERR_PORT] = "invalid port name",
    [MPI_ERR_QUOTA] = "quota exceeded",
    [MPI_ERR_READ_ONLY] = "read-only file or file system",
    [MPI_ERR_RMA_ATTACH] = "memory cannot be attached",
    [MPI_ERR_RMA_CONFLICT] = "conflicting accesses to a window",
    [MPI_ERR_RMA_RANGE] = "access outside the window",
    [MPI_ERR_RMA_SHARED] = "memory cannot be shared",
    [MPI_ERR_RMA_SYNC] = "wrong synchronisation of a window",
    [MPI_ERR_SERVICE] = "invalid service name",
    [MPI_ERR_SIZE] = "invalid size",
    [MPI_ERR_SPAWN] = "processes could not be started",
    [MPI_ERR_UNSUPPORTED_DATAREP] = "unsupported data representation",
    [MPI_ERR_UNSUPPORTED_OPERATION] = "unsupported operation",
    [MPI_ERR_WIN] = "invalid window",
    [MPI_ERR_RMA_FLAVOR] = "wrong kind of window",
    [MPI_ERR_PROC_ABORTED] = "a process has aborted",
    [MPI_ERR_VALUE_TOO_LARGE] = "value too large to store",
    [MPI_ERR_SESSION] = "invalid session",
    [MPI_ERR_ERRHANDLER] = "invalid error handler",
    [MPI_ERR_ABI] = "ABI setting refused",
};

static const char tool_classes[][TEXT_SIZE] = {
    [TOOL(CANNOT_INIT)] = "the tool interface cannot start",
    [TOOL(NOT_ACCESSIBLE)] = "not accessible just now",
    [TOOL(NOT_INITIALIZED)] = "the tool interface has not been started",
    [TOOL(NOT_SUPPORTED)] = "not supported",
    [TOOL(MEMORY)] = "out of memory",
    [TOOL(INVALID)] = "invalid use of the tool interface",
    [TOOL(INVALID_INDEX)] = "invalid index",
    [TOOL(INVALID_ITEM)] = "invalid item",
    [TOOL(INVALID_SESSION)] = "invalid performance session",
    [TOOL(INVALID_HANDLE)] = "invalid handle",
    [TOOL(INVALID_NAME)] = "invalid name",
    [TOOL(OUT_OF_HANDLES)] = "no handles left",
    [TOOL(OUT_OF_SESSIONS)] = "no performance sessions left",
    [TOOL(CVAR_SET_NOT_NOW)] = "the variable cannot be set just now",
    [TOOL(CVAR_SET_NEVER)] = "the variable can no longer be set",
    [TOOL(PVAR_NO_WRITE)] = "the variable cannot be written or reset",
    [TOOL(PVAR_NO_STARTSTOP)] = "the variable cannot be started or stopped",
    [TOOL(PVAR_NO_ATOMIC)] = "the variable cannot be read and reset at once",
};

const char *error_class_text(int class)
{
    if (class >= MPI_SUCCESS && class <= MPI_ERR_ABI)
        return classes[class];
    if (class >= MPI_T_ERR_CANNOT_INIT && class <= MPI_T_ERR_PVAR_NO_ATOMIC)
        return tool_classes[class - MPI_T_ERR_CANNOT_INIT];
    return class == MPI_ERR_LASTCODE ? "the last of the standard's codes" : NULL;
}
