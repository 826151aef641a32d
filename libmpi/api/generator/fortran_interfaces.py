"""Writes mpif.h and the source of the modules mpi and mpi_f08."""

import re
import textwrap

from .abi import HANDLE_TYPES
from .crossing import is_callback
from .fortran import (
    SIZEOF_RANKS,
    SIZEOF_TYPES,
    fortran_parameters,
    has_ierror,
    in_fortran,
    is_function,
    keeps_buffers,
    sizeof_name,
    specific_name,
)
from .table import Constant, Parameter, Procedure

# The lines that take the place of each @NAME@ in a template.
Parts = dict[str, list[str]]

PREFIXES = ("MPI", "PMPI")
NUMBERS = {
    "int": "integer",
    "double": "double precision",
    "MPI_Aint": "integer(MPI_ADDRESS_KIND)",
    "MPI_Offset": "integer(MPI_OFFSET_KIND)",
    "MPI_Count": "integer(MPI_COUNT_KIND)",
}
SHAPES = {"range": "(3, *)", "arguments": "(count, *)", "weights": "(*)"}


def integer_constants(constants: list[Constant]) -> dict[str, int]:
    """Fortran's strings have no terminator, and MPI_F_ and MPI_T_ are for C alone."""
    return {
        each.name: each.value - each.name.startswith("MPI_MAX_")
        for each in constants
        if each.c_type == "int" and not re.match("MPI_([FT]_|DISPLACEMENT_CURRENT)", each.name)
    }


def parameter_lines(values: dict[str, int]) -> list[str]:
    """In the form that is both fixed and free."""
    return [
        line
        for name, value in values.items()
        for line in (f"      integer {name}", f"      parameter ({name} = {value})")
    ]


def handle_values(constants: list[Constant]) -> dict[str, int]:
    return {each.name: each.value for each in constants if each.c_type in HANDLE_TYPES}


def predefined_callbacks(constants: list[Constant]) -> dict[str, str]:
    return {each.name: each.c_type[:-2] for each in constants if "_function" in each.c_type}


def externals(constants: list[Constant]) -> list[str]:
    names = [name for name in predefined_callbacks(constants) if not name.endswith("_C")]
    return [f"      external {name}" for name in names]


def sizeof_interface() -> list[str]:
    lines = ["interface MPI_SIZEOF"]
    for fortran_type in SIZEOF_TYPES:
        for rank in SIZEOF_RANKS:
            shape = f"({'1,' * (rank - 1)}*)" if rank else ""
            lines += [
                f"subroutine {sizeof_name(fortran_type, rank)}(x, size, ierror)",
                f"{fortran_type} x{shape}",
                "integer size, ierror",
                "end subroutine",
            ]
    return [f"      {line}" for line in [*lines, "end interface"]]


def type_of(procedure: Procedure, parameter: Parameter, is_f08: bool) -> str:
    kind, kind_name = parameter.kind, parameter.kind_name

    if is_callback(parameter):
        return f"procedure({kind_name})" if is_f08 else "external"
    if kind.handle_class or kind_name == "status":
        return f"type({kind.c_type})" if is_f08 else "integer"
    if kind.c_type.startswith("char"):
        return "character(len=*)"
    if kind_name in ("logical", "boolean"):
        return "logical"
    if kind_name in ("address", "detached") and is_f08:
        return "type(c_ptr)"
    if kind_name in ("buffer", "detached"):
        return "type(*)"
    if kind.c_type.startswith("void"):
        return "integer" if "old" in procedure.flags else NUMBERS["MPI_Aint"]
    return NUMBERS[(procedure.large and kind.large_type) or kind.c_type]


def shape_of(parameter: Parameter, is_f08: bool) -> str:
    is_array = parameter.length is not None or bool(parameter.extent)
    if parameter.kind_name == "status" and not is_f08:
        return "(MPI_STATUS_SIZE, *)" if is_array else "(MPI_STATUS_SIZE)"
    return SHAPES.get(parameter.kind_name, "(*)" if is_array else "")


def intent_of(parameter: Parameter, is_f08: bool) -> str:
    """None is given where a call may leave a result as it was, or is given a sentinel for it."""
    if is_callback(parameter):
        return ""
    if parameter.direction == "in":
        return "" if parameter.name == "location" else ", intent(in)"
    if not is_f08 or parameter.kind.c_type in ("void", "char") or parameter.optional:
        return ""
    return ", intent(out)" if parameter.direction == "out" else ", intent(inout)"


def declarations(procedure: Procedure, parameter: Parameter, is_f08: bool) -> list[str]:
    name = parameter.name
    start = type_of(procedure, parameter, is_f08) + intent_of(parameter, is_f08)

    if not start.startswith("type(*)"):
        return [f"{start} :: {name}{shape_of(parameter, is_f08)}"]
    if keeps_buffers(procedure):
        # As a target, it may change in a later call even if the caller's is not asynchronous.
        return [f"{start}, asynchronous, target :: {name}(..)"]
    if is_f08:
        return [f"{start} :: {name}(..)"]
    return [f"!GCC$ attributes no_arg_check :: {name}", f"{start} :: {name}(*)"]


def interface_body(
    procedure: Procedure, name: str, names: list[str], lines: list[str], binding: str = ""
) -> list[str]:
    unit = "function" if is_function(procedure) else "subroutine"
    result = [f"{NUMBERS[procedure.result.c_type]} :: {name}"] if is_function(procedure) else []
    head = textwrap.wrap(f"{unit} {name}({', '.join(names)}){binding}", 100)
    return [
        " &\n".join(head),
        *(f"  {line}" for line in ["import", *lines, *result]),
        f"end {unit}",
    ]


def interface(procedure: Procedure, prefix: str, is_f08: bool) -> list[str]:
    """Calls that keep their buffers are BIND(C): gfortran would give others a temporary copy of
    a section such as points(:)%x."""
    parameters = fortran_parameters(procedure)
    name = f"{prefix}_{specific_name(procedure) if is_f08 else procedure.name}"
    symbol = name if is_f08 else f"{name}_fts"
    names = [each.name for each in parameters]
    lines = [line for each in parameters for line in declarations(procedure, each, is_f08)]

    if has_ierror(procedure):
        names.append("ierror")
        lines.append(f"integer{', optional, intent(out)' if is_f08 else ''} :: ierror")
    binding = f' bind(C,name="{symbol}")' if keeps_buffers(procedure) else ""
    return interface_body(procedure, name, names, lines, binding)


def plain_interfaces(procedures: list[Procedure], prefix: str) -> list[str]:
    """A generic name would forbid passing an element for an array, so few have one."""
    lines = []
    for procedure in procedures:
        if procedure.name.endswith("_c"):
            continue

        name, body = f"{prefix}_{procedure.name}", interface(procedure, prefix, is_f08=False)
        if any(each.kind_name == "address" for each in procedure.parameters):
            integer = f"{NUMBERS['MPI_Aint']} :: baseptr"
            overload = "\n".join(body).replace(integer, "type(c_ptr) :: baseptr")
            lines += [f"interface {name}", *body, overload.replace(name, f"{name}_cptr")]
        else:
            lines += ["interface", *body]
        lines.append("end interface")
    return lines


def generic_interfaces(procedures: list[Procedure], prefix: str) -> list[str]:
    """A large twin joins the generic name, unless Fortran could not tell the two apart."""
    generics: dict[str, dict[tuple[str, ...], Procedure]] = {}
    for procedure in procedures:
        has_callback = any(map(is_callback, procedure.parameters))
        name = procedure.name if has_callback else procedure.name.removesuffix("_c")
        types = tuple(
            re.sub(r"MPI_\w+_KIND", "8", type_of(procedure, each, is_f08=True))
            for each in fortran_parameters(procedure)
        )
        if "old" not in procedure.flags:
            generics.setdefault(name, {}).setdefault(types, procedure)

    lines = []
    for name, specifics in generics.items():
        bodies = [line for each in specifics.values() for line in interface(each, prefix, True)]
        lines += [f"interface {prefix}_{name}", *bodies, "end interface"]
    return lines


def callback_interface(callback: Procedure) -> list[str]:
    names = [each.name for each in callback.parameters]
    lines = [
        f"type(c_ptr), value :: {each.name}"
        if each.kind_name == "buffer"
        else f"{type_of(callback, each, is_f08=True)} :: {each.name}"
        for each in callback.parameters
    ]
    if "direct" not in callback.flags:
        names.append("ierror")
        lines.append("integer :: ierror")
    return interface_body(callback, f"MPI_{callback.name}", names, lines)


def handle_types() -> Parts:
    parts: Parts = {"handle_types": [], "comparisons": []}
    for c_type in HANDLE_TYPES:
        parts["handle_types"] += [f"type, bind(C) :: {c_type}", "  integer :: MPI_VAL", "end type"]
        for word, operator in (("same", "=="), ("other", "/=")):
            name = f"{word}_{HANDLE_TYPES[c_type]}"
            parts["handle_types"] += [
                f"interface operator({operator})",
                f"  module procedure {name}",
                "end interface",
                f"private :: {name}",
            ]
            parts["comparisons"] += [
                f"elemental logical function {name}(left, right)",
                f"  type({c_type}), intent(in) :: left, right",
                f"  {name} = left%MPI_VAL {operator} right%MPI_VAL",
                "end function",
            ]
    return parts


def filled(template: str, parts: Parts) -> str:
    return re.sub(r"@(\w+)@", lambda match: "\n".join(parts[match[1]]), template)


def constant_parts(constants: list[Constant]) -> Parts:
    return {
        "constants": parameter_lines(integer_constants(constants)),
        "integer_handles": parameter_lines(handle_values(constants)),
        "externals": externals(constants),
    }


def include_file(template: str, shared: Parts, constants: list[Constant]) -> str:
    return filled(template, {**shared, **constant_parts(constants), "sizeof": sizeof_interface()})


def modules(
    template: str,
    shared: Parts,
    constants: list[Constant],
    procedures: list[Procedure],
    callbacks: list[Procedure],
) -> str:
    bound = in_fortran(procedures)
    parts = {
        **shared,
        **constant_parts(constants),
        "typed_handles": [
            f"type({each.c_type}), parameter :: {each.name} = {each.c_type}({each.value})"
            for each in constants
            if each.c_type in HANDLE_TYPES
        ],
        "callbacks": [line for each in callbacks for line in callback_interface(each)],
        "predefined_callbacks": [
            f"procedure({c_type}) :: {name}"
            for name, c_type in predefined_callbacks(constants).items()
            if any(c_type == f"MPI_{each.name}" for each in callbacks)
        ],
        "plain": [line for prefix in PREFIXES for line in plain_interfaces(bound, prefix)],
        "generic": [line for prefix in PREFIXES for line in generic_interfaces(bound, prefix)],
        **handle_types(),
    }
    return filled(template, parts)
