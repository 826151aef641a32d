"""The kinds of parameter: their C types, and how an input of each kind is checked."""

from dataclasses import dataclass


@dataclass(frozen=True)
class Kind:
    c_type: str
    # The type in the `_c` twin, if the kind widens there.
    large_type: str = ""
    # A function of api/checks.h, and the other parameters that it needs.
    check: str = ""
    needs: tuple[str, ...] = ()
    # For a handle, the struct behind it.
    struct: str = ""
    has_error_handler: bool = False


def handle(name: str, check: str = "", has_error_handler: bool = False) -> Kind:
    return Kind(
        f"MPI_{name.capitalize()}", check=check, struct=name, has_error_handler=has_error_handler
    )


KINDS = {
    # Numbers.
    "int": Kind("int"),
    "logical": Kind("int"),
    "natural": Kind("int", check="check_natural"),
    "length": Kind("int", check="check_count"),
    "double": Kind("double"),
    "aint": Kind("MPI_Aint"),
    "offset": Kind("MPI_Offset"),
    "big": Kind("MPI_Count"),
    "big_count": Kind("MPI_Count", check="check_count"),
    "big_natural": Kind("MPI_Count", check="check_natural"),
    # Numbers that widen.
    "count": Kind("int", "MPI_Count", "check_count"),
    "size": Kind("int", "MPI_Count", "check_natural"),
    "number": Kind("int", "MPI_Count"),
    "displacement": Kind("int", "MPI_Aint"),
    "bytes": Kind("MPI_Aint", "MPI_Count"),
    # Ranks and tags.
    "dest": Kind("int", check="check_dest", needs=("comm",)),
    "source": Kind("int", check="check_source", needs=("comm",)),
    "root": Kind("int", check="check_root", needs=("comm",)),
    "tag": Kind("int", check="check_tag"),
    "any_tag": Kind("int", check="check_any_tag"),
    # Memory.
    "buffer": Kind("void"),
    "string": Kind("char"),
    "status": Kind("MPI_Status"),
    "pointer": Kind("void *"),
    "argument": Kind("char *"),
    "arguments": Kind("char **"),
    # An array that is declared as a pointer, or compilers would warn of MPI_UNWEIGHTED.
    "weights": Kind("int"),
    "range": Kind("int"),
    "varargs": Kind("..."),
    # What the tool interface passes as it is.
    "t_enum": Kind("MPI_T_enum"),
    "t_cvar": Kind("MPI_T_cvar_handle"),
    "t_pvar": Kind("MPI_T_pvar_handle"),
    "t_session": Kind("MPI_T_pvar_session"),
    "t_registration": Kind("MPI_T_event_registration"),
    "t_instance": Kind("MPI_T_event_instance"),
    "t_safety": Kind("MPI_T_cb_safety"),
    "t_order": Kind("MPI_T_source_order"),
    "t_datatype": Kind("MPI_Datatype"),
    # Handles.
    "comm": handle("comm", has_error_handler=True),
    # One that the user holds already, so giving it again makes no new reference.
    "held_comm": Kind("MPI_Comm"),
    "session": handle("session", has_error_handler=True),
    "win": handle("win", has_error_handler=True),
    "file": handle("file", has_error_handler=True),
    # Unlike `file`, this refuses MPI_FILE_NULL, which stands for the default error handler.
    "fh": handle("file", check="check_open", has_error_handler=True),
    "datatype": handle("datatype", check="check_committed"),
    "any_datatype": handle("datatype"),
    "errhandler": handle("errhandler"),
    # The handler of an object that the call makes, which hears of the call's own errors too.
    "new_errhandler": handle("errhandler", has_error_handler=True),
    "group": handle("group"),
    "info": handle("info"),
    "message": handle("message"),
    "op": handle("op"),
    "request": handle("request"),
}


def kind_named(name: str) -> Kind:
    """A name that begins with MPI_ is the type of a callback."""
    return Kind(f"{name} *", check="check_callback") if name.startswith("MPI_") else KINDS[name]
