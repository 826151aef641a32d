"""The kinds of parameter: their C types, and how an input of each kind is checked."""

from dataclasses import dataclass

HANDLE_CLASSES = "comm datatype errhandler file group info message op request session win".split()

# The constants whose values differ between binary interfaces, by what follows MPI_ in their names.
ENUMERATIONS = {
    "amode": "MODE_(?!NO).*",
    "assert": "MODE_NO.*",
    "bind": "T_BIND_.*",
    "buffer": "IN_PLACE|BUFFER_AUTOMATIC",
    "combiner": "COMBINER_.*",
    "comparison": "IDENT|CONGRUENT|SIMILAR|UNEQUAL",
    "darg": "DISTRIBUTE_DFLT_DARG",
    "distribution": "DISTRIBUTE_(NONE|BLOCK|CYCLIC)",
    "error_class": "(T_)?ERR_(?!LASTCODE).*",
    "flavor": "WIN_FLAVOR_.*",
    "keyval": "KEYVAL_INVALID|TAG_UB|IO|HOST|WTIME_IS_GLOBAL|APPNUM|LASTUSEDCODE|UNIVERSE_SIZE"
    "|WIN_(BASE|DISP_UNIT|SIZE|CREATE_FLAVOR|MODEL)",
    "lock_type": "LOCK_.*",
    "model": "WIN_UNIFIED|WIN_SEPARATE",
    "order": "ORDER_.*",
    "pvar": "T_PVAR_ALL_HANDLES",
    "rank": "ANY_SOURCE|PROC_NULL|ROOT",
    "safety": "T_CB_REQUIRE_.*",
    "scope": "T_SCOPE_.*",
    "source_order": "T_SOURCE_.*",
    "split_type": "COMM_TYPE_.*",
    "tag": "ANY_TAG",
    "thread_level": "THREAD_.*",
    "topology": "CART|GRAPH|DIST_GRAPH",
    "typeclass": "TYPECLASS_.*",
    "var_class": "T_PVAR_CLASS_.*",
    "verbosity": "T_VERBOSITY_.*",
    "view_offset": "DISPLACEMENT_CURRENT",
    "weights": "UNWEIGHTED|WEIGHTS_EMPTY",
    "whence": "SEEK_.*",
}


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
    # The key in ENUMERATIONS of the constants that it may hold.
    enumeration: str = ""

    @property
    def handle_class(self) -> str:
        """Empty unless it is a handle."""
        name = self.c_type.removeprefix("MPI_").lower()
        return name if name in HANDLE_CLASSES else ""


def handle(name: str, check: str = "", has_error_handler: bool = False) -> Kind:
    return Kind(
        f"MPI_{name.capitalize()}", check=check, struct=name, has_error_handler=has_error_handler
    )


KINDS = {
    # Each enumeration is a kind of int, unless a line below says more.
    **{name: Kind("int", enumeration=name) for name in ENUMERATIONS},
    "error": Kind("int", enumeration="error"),
    "status_tag": Kind("int", enumeration="tag"),
    "view_offset": Kind("MPI_Offset", enumeration="view_offset"),
    # Ints that a binding treats in a way of their own.
    "argc": Kind("int"),
    "contents": Kind("int"),
    "errcodes": Kind("int"),
    "index": Kind("int"),
    "string_size": Kind("int"),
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
    "dest": Kind("int", check="check_dest", needs=("comm",), enumeration="rank"),
    "source": Kind("int", check="check_source", needs=("comm",), enumeration="rank"),
    "root": Kind("int", check="check_root", needs=("comm",), enumeration="rank"),
    "tag": Kind("int", check="check_tag"),
    "any_tag": Kind("int", check="check_any_tag", enumeration="tag"),
    # Memory.
    "buffer": Kind("void", enumeration="buffer"),
    # Places for the address of new memory or of a detached buffer, an attribute, and a LOGICAL.
    "address": Kind("void"),
    "detached": Kind("void"),
    "attribute": Kind("void"),
    "boolean": Kind("void"),
    "attribute_value": Kind("void *"),
    "string": Kind("char"),
    # A string whose leading blanks count in Fortran, and one that is useless if it is cut short.
    "label": Kind("char"),
    "port": Kind("char"),
    "status": Kind("MPI_Status"),
    "pointer": Kind("void *"),
    "argument": Kind("char *"),
    "arguments": Kind("char **"),
    # An array that is declared as a pointer, or compilers would warn of MPI_UNWEIGHTED.
    "weights": Kind("int", enumeration="weights"),
    "range": Kind("int"),
    "varargs": Kind("..."),
    # What the tool interface passes as it is.
    "t_enum": Kind("MPI_T_enum"),
    "t_cvar": Kind("MPI_T_cvar_handle"),
    "t_pvar": Kind("MPI_T_pvar_handle", enumeration="pvar"),
    "t_session": Kind("MPI_T_pvar_session"),
    "t_registration": Kind("MPI_T_event_registration"),
    "t_instance": Kind("MPI_T_event_instance"),
    "t_safety": Kind("MPI_T_cb_safety", enumeration="safety"),
    "t_order": Kind("MPI_T_source_order", enumeration="source_order"),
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
