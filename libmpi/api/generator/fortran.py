"""What the Fortran interfaces and the C functions behind them agree on."""

from .table import Parameter, Procedure

# The types and ranks of MPI_Sizeof in mpif.h, which cannot count on assumed types.
SIZEOF_TYPES = {
    **{f"integer(kind={size})": size for size in (1, 2, 4, 8)},
    **{f"real(kind={size})": size for size in (4, 8)},
    **{f"complex(kind={size})": 2 * size for size in (4, 8)},
}
SIZEOF_RANKS = range(8)


def sizeof_name(fortran_type: str, rank: int) -> str:
    return f"keel_sizeof_{fortran_type[0]}{SIZEOF_TYPES[fortran_type]}_{rank}"


def in_fortran(procedures: list[Procedure]) -> list[Procedure]:
    return [each for each in procedures if not each.flags & {"cast", "tool"}]


def is_c_only(procedure: Procedure, parameter: Parameter) -> bool:
    has_argc = any(each.kind_name == "argc" for each in procedure.parameters)
    return parameter.kind_name == "varargs" or (has_argc and parameter.name in ("argc", "argv"))


def fortran_parameters(procedure: Procedure) -> list[Parameter]:
    return [each for each in procedure.all_parameters if not is_c_only(procedure, each)]


def is_function(procedure: Procedure) -> bool:
    return procedure.result.c_type != "int"


def has_ierror(procedure: Procedure) -> bool:
    return not is_function(procedure) and procedure.name != "Pcontrol"


def buffers_of(procedure: Procedure) -> list[Parameter]:
    return [each for each in procedure.parameters if each.kind_name == "buffer"]


def keeps_buffers(procedure: Procedure) -> bool:
    """Whether the call needs its buffers where they are, and no copy that the compiler made."""
    has_request = any(
        each.kind_name == "request" and each.direction == "out" for each in procedure.all_parameters
    )
    return bool(buffers_of(procedure)) and (has_request or "lasts" in procedure.flags)


def specific_name(procedure: Procedure) -> str:
    """The standard's name in mpi_f08, without its prefix."""
    return f"{procedure.name}_f08{'ts' if buffers_of(procedure) else ''}"
