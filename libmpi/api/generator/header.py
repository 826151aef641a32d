"""Writes mpi.h."""

from collections import defaultdict
from pathlib import Path

from .table import Constant, Parameter, Procedure

TEMPLATE = Path(__file__).parent.parent / "mpi.h.in"

# An input of these kinds is passed by address too.
BY_ADDRESS = ("buffer", "string", "label", "status", "weights")
# The standard leaves `const` off arrays of these kinds.
NEVER_CONST = ("range", "argument", "arguments")
ENUMERATIONS = ("MPI_T_source_order", "MPI_T_cb_safety")


def declare(c_type: str, declarator: str) -> str:
    return f"{c_type}{'' if c_type.endswith('*') else ' '}{declarator}"


def public_declaration(parameter: Parameter, large: bool) -> str:
    if parameter.kind_name == "varargs":
        return "..."

    c_type = (large and parameter.kind.large_type) or parameter.kind.c_type
    is_input = parameter.direction == "in"
    const = "const " if is_input and parameter.kind_name not in NEVER_CONST else ""

    if parameter.length is not None:
        shape = "[][3]" if parameter.kind_name == "range" else "[]"
        return const + declare(c_type, parameter.name + shape)
    if not is_input or parameter.kind_name in BY_ADDRESS:
        return const + declare(c_type, f"*{parameter.name}")
    return declare(c_type, parameter.name)


def signature(procedure: Procedure, prefix: str) -> str:
    parameters = [public_declaration(each, procedure.large) for each in procedure.all_parameters]
    return f"{procedure.result.c_type} {prefix}_{procedure.name}({', '.join(parameters) or 'void'})"


def definition(constant: Constant) -> str:
    if constant.symbol:
        return f"#define {constant.name} (({constant.c_type}){constant.symbol})"
    if constant.c_type != "int":
        return f"#define {constant.name} (({constant.c_type}){constant.value})"
    value = f"({constant.value})" if constant.value < 0 else constant.value
    return f"#define {constant.name} {value}"


def constant_group(heading: str, constants: list[Constant]) -> str:
    lines = [f"/* {heading} */"]
    lines += dict.fromkeys(f"extern char {each.symbol}[];" for each in constants if each.symbol)
    enumerations = defaultdict(list)

    for constant in constants:
        if constant.c_type in ENUMERATIONS:
            enumerations[constant.c_type].append(f"    {constant.name} = {constant.value}")
        else:
            lines.append(definition(constant))
    for name, members in enumerations.items():
        lines += [f"typedef enum {name} {{", ",\n".join(members), f"}} {name};"]
    return "\n".join(lines)


def public_header(
    types: Path, version: str, constants: dict[str, list[Constant]], procedures: list[Procedure]
) -> str:
    """`types` is the file that declares the binary interface's handles and status."""
    groups = [constant_group(heading, group) for heading, group in constants.items()]
    prototypes = [
        "\n".join(f"{signature(procedure, prefix)};" for procedure in procedures)
        for prefix in ("MPI", "PMPI")
    ]
    return (
        TEMPLATE.read_text(encoding="utf-8")
        .replace("@types@", types.read_text(encoding="utf-8").strip())
        .replace("@version@", version)
        .replace("@constants@", "\n\n".join(groups))
        .replace("@prototypes@", "\n\n".join(prototypes))
    )
